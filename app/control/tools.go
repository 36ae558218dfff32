package control

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
)

// Tool is one tool of one server.
type Tool struct {
	Server      string          `json:"server"`
	Name        string          `json:"name"`        // as its server knows it
	MergedName  string          `json:"merged_name"` // as /mcp lists it
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
	Disabled    bool            `json:"disabled"`
}

// Call asks for one tool call.
type Call struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Progress is a server's report on a call that is still running.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitempty"`
	Message  string  `json:"message,omitempty"`
}

// CallEvent is one step of a call. Exactly one field is set.
type CallEvent struct {
	Progress *Progress       `json:"progress,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    string          `json:"error,omitempty"`
}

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

// Offer returns a server's tools, prompts and resources. Status.Revision says when to ask again.
func (c *Client) Offer(ctx context.Context, server string) (Offer, error) {
	return fetch[Offer](ctx, c, http.MethodGet, serverPath("/offer", server), nil)
}

// Tools lists a server's tools or, if server is empty, those of every enabled one.
func (c *Client) Tools(ctx context.Context, server string) ([]Tool, error) {
	return fetch[[]Tool](ctx, c, http.MethodGet, serverPath("/tools", server), nil)
}

// Call runs a tool and returns its result as the server gave it. Ending the
// context cancels the call. progress may be nil.
func (c *Client) Call(ctx context.Context, server string, call Call, progress func(Progress)) (json.RawMessage, error) {
	last := CallEvent{Error: "the daemon stopped before the call ended"}
	err := stream(ctx, c, http.MethodPost, serverPath("/call", server), call, func(event CallEvent) {
		if event.Progress == nil {
			last = event
		} else if progress != nil {
			progress(*event.Progress)
		}
	})
	if err == nil && last.Error != "" {
		err = errors.New(last.Error)
	}
	return last.Result, err
}
