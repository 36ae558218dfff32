package control

import (
	"context"
	"net/http"
	"time"
)

// Assistant is an AI app that Perch knows.
type Assistant struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Installed bool     `json:"installed"`
	Files     []string `json:"files"`
	TakesHTTP bool     `json:"takes_http"`

	Connected bool `json:"connected"`
	// Vanished says that Perch was connected, but its entry has gone from the app's file.
	Vanished bool       `json:"vanished"`
	How      Connection `json:"how,omitzero"`
	LastSeen time.Time  `json:"last_seen,omitzero"` // when it last sent a message
	Warnings []string   `json:"warnings,omitempty"`
}

// Connection says how to connect an app.
type Connection struct {
	App     string `json:"app"`
	Profile string `json:"profile,omitempty"` // "" for every server
	HTTP    bool   `json:"http,omitempty"`    // by URL and token, not by `perch stdio`
	Move    bool   `json:"move,omitempty"`    // take the imported servers out of the app
	Each    bool   `json:"each,omitempty"`    // an entry for each server, under its own name
}

// Outcome is what connecting or disconnecting did.
type Outcome struct {
	Files    []string `json:"files"`
	Moved    []string `json:"moved,omitempty"` // servers taken out of the app, or put back
	Warnings []string `json:"warnings,omitempty"`
	// NeedsRestart says that the app sees the change only once it is restarted.
	NeedsRestart bool `json:"needs_restart"`
}

// Assistants lists every app that Perch knows, installed or not.
func (c *Client) Assistants(ctx context.Context) ([]Assistant, error) {
	return fetch[[]Assistant](ctx, c, http.MethodGet, "/assistants", nil)
}

// Connect writes Perch into an app's config, or changes how it is there.
func (c *Client) Connect(ctx context.Context, how Connection) (Outcome, error) {
	return fetch[Outcome](ctx, c, http.MethodPost, "/connect", how)
}

// Disconnect takes Perch out of an app's config, and revokes its token.
func (c *Client) Disconnect(ctx context.Context, app string) (Outcome, error) {
	return fetch[Outcome](ctx, c, http.MethodPost, "/disconnect", app)
}
