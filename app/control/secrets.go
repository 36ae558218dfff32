package control

import (
	"context"
	"net/http"
)

// Secrets describes the secret store. It never has a value.
type Secrets struct {
	Store  string   `json:"store"`          // "keychain" or "file"
	Path   string   `json:"path,omitempty"` // of the file
	Locked bool     `json:"locked"`
	Names  []string `json:"names"`
}

// Secret sets one secret or, with Remove, deletes it.
type Secret struct {
	Name   string `json:"name"`
	Value  string `json:"value,omitempty"`
	Remove bool   `json:"remove,omitempty"`
}

// Secrets says which store is in use, and what it holds.
func (c *Client) Secrets(ctx context.Context) (Secrets, error) {
	return fetch[Secrets](ctx, c, http.MethodGet, "/secrets", nil)
}

// SetSecret stores a secret, and restarts the servers that use it.
func (c *Client) SetSecret(ctx context.Context, secret Secret) error {
	return c.post(ctx, "/secrets", secret)
}
