package control

import (
	"context"
	"net/http"
)

// ToolChange is a tool that is new, or differs from the definition last accepted.
type ToolChange struct {
	Tool string `json:"tool"`
	New  bool   `json:"new"`
	Held bool   `json:"held"` // withheld from lists and calls until it is accepted
	// Digest identifies the definition shown, so that nothing else is accepted in its place.
	Digest string     `json:"digest"`
	Diff   []DiffLine `json:"diff"`
}

// DiffLine is a line of a definition, with invisible characters spelled out.
type DiffLine struct {
	Mark string `json:"mark"` // "+", "-" or " "
	Text string `json:"text"`
}

// Review lists a server's changed tools.
func (c *Client) Review(ctx context.Context, server string) ([]ToolChange, error) {
	return fetch[[]ToolChange](ctx, c, http.MethodGet, serverPath("/review", server), nil)
}

// Accept accepts the changes with these digests.
func (c *Client) Accept(ctx context.Context, server string, digests []string) error {
	return c.post(ctx, serverPath("/review", server), digests)
}
