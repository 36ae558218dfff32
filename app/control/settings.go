package control

import (
	"context"
	"net/http"

	"perch/registry"
)

// Edit changes one entry of the registry. Without Old it adds New, and without New it removes Old.
type Edit struct {
	Old *registry.Server `json:"old"`
	New *registry.Server `json:"new"`
}

// ToolSwitch turns one tool on or off.
type ToolSwitch struct {
	Tool    string `json:"tool"`
	Enabled bool   `json:"enabled"`
}

// Trial is the outcome of connecting to a server that need not be in the registry.
type Trial struct {
	Protocol  string   `json:"protocol"`
	Tools     []string `json:"tools"`
	Error     string   `json:"error"`
	ErrorCode string   `json:"error_code"`
	NextStep  string   `json:"next_step"`
}

// Registry returns the last good registry. Status.Revision says when to ask again.
func (c *Client) Registry(ctx context.Context) (*registry.Registry, error) {
	return fetch[*registry.Registry](ctx, c, http.MethodGet, "/registry", nil)
}

// Edit returns once the change is on disk and in effect. The daemon's error is a *Refusal.
func (c *Client) Edit(ctx context.Context, edit Edit) error { return c.post(ctx, "/edit", edit) }

// SetEndpoint changes the registry's [endpoint]. It refuses an address that is taken.
func (c *Client) SetEndpoint(ctx context.Context, endpoint registry.Endpoint) error {
	return c.post(ctx, "/endpoint", endpoint)
}

// SwitchTool changes a server's disabled_tools.
func (c *Client) SwitchTool(ctx context.Context, server string, change ToolSwitch) error {
	return c.post(ctx, serverPath("/tool", server), change)
}

// Try connects to a server once, and saves nothing.
func (c *Client) Try(ctx context.Context, entry registry.Server) (Trial, error) {
	return fetch[Trial](ctx, c, http.MethodPost, "/try", entry)
}

// Token returns the default bearer token.
func (c *Client) Token(ctx context.Context) (string, error) {
	return fetch[string](ctx, c, http.MethodGet, "/token", nil)
}

// RotateToken replaces the default bearer token, and returns the new one.
func (c *Client) RotateToken(ctx context.Context) (string, error) {
	return fetch[string](ctx, c, http.MethodPost, "/token", nil)
}
