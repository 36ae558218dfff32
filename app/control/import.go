package control

import (
	"context"
	"net/http"

	"perch/registry"
)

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

// Import adds servers to the registry, unless it is a dry run.
func (c *Client) Import(ctx context.Context, from Import) (ImportPlan, error) {
	return fetch[ImportPlan](ctx, c, http.MethodPost, "/import", from)
}
