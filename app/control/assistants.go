package control

import (
	"context"
	"net/http"
	"time"

	"perch/registry"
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

// Import names where servers come from: pasted text, or these apps, or else every app found.
type Import struct {
	Text   string   `json:"text,omitempty"`
	Apps   []string `json:"apps,omitempty"`
	DryRun bool     `json:"dry_run,omitempty"`
}

// ImportPlan is what an import adds, and what it leaves.
type ImportPlan struct {
	Servers []ImportedServer `json:"servers"`
	Skipped []SkippedServer  `json:"skipped"`
}

// ImportedServer is a server that is new to the registry.
type ImportedServer struct {
	Server registry.Server `json:"server"`
	From   []string        `json:"from"`            // the apps that have it
	Notes  []string        `json:"notes,omitempty"` // what was changed, or could not carry over
}

// SkippedServer is an entry, or with no name a whole file, that is not imported.
type SkippedServer struct {
	Name   string `json:"name"`
	From   string `json:"from"`
	Reason string `json:"reason"`
}

// ProfileEdit changes one profile. Without Old it adds New, and without New it removes Old.
type ProfileEdit struct {
	Old *registry.Profile `json:"old"`
	New *registry.Profile `json:"new"`
}

// ListSize is how much of an assistant's context a list of tools takes.
type ListSize struct {
	Tools int `json:"tools"`
	Bytes int `json:"bytes"`
}

// ListSizes are the sizes of a profile's tool list in each mode.
type ListSizes struct {
	All    ListSize `json:"all"`
	Search ListSize `json:"search"`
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

// Import adds servers to the registry, unless it is a dry run.
func (c *Client) Import(ctx context.Context, from Import) (ImportPlan, error) {
	return fetch[ImportPlan](ctx, c, http.MethodPost, "/import", from)
}

// EditProfile returns once the change is on disk and in effect.
func (c *Client) EditProfile(ctx context.Context, edit ProfileEdit) error {
	return c.post(ctx, "/profile", edit)
}

// ListSizes measures a profile, which need not be in the registry.
func (c *Client) ListSizes(ctx context.Context, profile registry.Profile) (ListSizes, error) {
	return fetch[ListSizes](ctx, c, http.MethodPost, "/profile/sizes", profile)
}
