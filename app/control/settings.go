package control

import (
	"context"
	"encoding/json"
	"net/http"

	"perch/registry"
)

// Offer is what one server has to offer, as last seen.
type Offer struct {
	Title        string `json:"title"` // what it calls itself
	Version      string `json:"version"`
	Instructions string `json:"instructions"`
	Tools        []Tool `json:"tools"`
	Prompts      []Item `json:"prompts"`
	Resources    []Item `json:"resources"` // and templates
}

// Item is a prompt or a resource.
type Item struct {
	Name        string `json:"name"`
	URI         string `json:"uri,omitempty"`
	Description string `json:"description"`
}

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

// Refusal is the daemon's reason for not doing something.
type Refusal struct {
	Message string `json:"message"`
	Code    string `json:"code,omitempty"` // where a caller can do something about it
	// Changed says that the entry in the file is no longer the one that an Edit began from.
	Changed bool `json:"changed,omitempty"`
	// Problems name the keys that are at fault, where there are such.
	Problems []registry.Problem `json:"problems,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }

func parseRefusal(body []byte) *Refusal {
	refusal := &Refusal{}
	if json.Unmarshal(body, refusal) != nil {
		refusal.Message = "this daemon does not know that request; it may be of an older version, so restart it"
	}
	return refusal
}

// Offer returns a server's tools, prompts and resources. Status.Revision says when to ask again.
func (c *Client) Offer(ctx context.Context, server string) (Offer, error) {
	return fetch[Offer](ctx, c, http.MethodGet, serverPath("/offer", server), nil)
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
