package control

import (
	"context"
	"net/http"

	"perch/registry"
)

// InstallRequest says what to install. Exactly one of Entry, Package, Bundle and Convert is set.
type InstallRequest struct {
	Entry   string `json:"entry,omitempty"`   // a name in the catalog
	Way     string `json:"way,omitempty"`     // the ID of one of its ways; empty is the first
	Package string `json:"package,omitempty"` // npm:NAME[@VERSION] or pypi:NAME[==VERSION]
	Bundle  string `json:"bundle,omitempty"`  // the absolute path of a .mcpb file
	Convert string `json:"convert,omitempty"` // a server that npx or uvx runs

	Name   string            `json:"name,omitempty"` // of the new server; empty takes the plan's
	Values Values            `json:"values,omitempty"`
	Args   []string          `json:"args,omitempty"` // follow the declared ones
	Env    map[string]string `json:"env,omitempty"`
}

// Values are a person's answers, by the key of their input. Only a repeated input has more than one.
type Values map[string][]string

// Input is something that a catalog entry or a bundle asks the person for.
type Input struct {
	Key         string      `json:"key"`
	Title       string      `json:"title"`
	Description string      `json:"description"`
	Placeholder string      `json:"placeholder"`
	Default     []string    `json:"default"`
	Choices     []string    `json:"choices"`
	Format      InputFormat `json:"format"`
	Min         *float64    `json:"min,omitempty"`
	Max         *float64    `json:"max,omitempty"`
	Required    bool        `json:"required"`
	Secret      bool        `json:"secret"` // it goes to the keychain
	Repeated    bool        `json:"repeated"`
}

// InputFormat says what kind of text an input takes.
type InputFormat string

// The values of InputFormat.
const (
	TextInput    InputFormat = "string"
	NumberInput  InputFormat = "number"
	BooleanInput InputFormat = "boolean" // "true" or "false"
	FileInput    InputFormat = "file"
	FolderInput  InputFormat = "directory"
	PathInput    InputFormat = "filepath" // a file or a folder
)

// InstallPlan is what an install would do. Making it runs nothing of the package.
type InstallPlan struct {
	Name        string  `json:"name"` // the one asked for, or a free one
	Title       string  `json:"title"`
	Description string  `json:"description"`
	Version     string  `json:"version"`
	Inputs      []Input `json:"inputs"`
	// Deprecated says that the publisher of a catalog entry advises against it.
	Deprecated bool `json:"deprecated,omitempty"`
	// Steps are the commands and downloads that come first.
	Steps []string `json:"steps"`
	// Runs is the command or URL of the server, with references in place of secrets.
	Runs string `json:"runs"`
	// Settings are its variables and headers, one a line, likewise.
	Settings []string `json:"settings"`
	// Problems stand in the way. The key of each is an input's, or empty for the name.
	Problems []registry.Problem `json:"problems"`
	// MissingRuntime names a program that is needed, and how to get it.
	MissingRuntime string `json:"missing_runtime,omitempty"`
}

// Install describes the files that Perch keeps for a server.
type Install struct {
	Server string `json:"server"`
	// Kind is "npm", "pypi" or "mcpb", or empty if Perch keeps none.
	Kind     string `json:"kind"`
	Package  string `json:"package"`
	Version  string `json:"version"`
	Previous string `json:"previous"` // the version that a rollback returns to
	Folder   string `json:"folder"`
	// NeedsFile says that it is a bundle from a file, which only a newer file can update.
	NeedsFile bool `json:"needs_file"`
	// Convertible says that npx or uvx runs it, so that it could be installed.
	Convertible bool `json:"convertible"`
}

// UpdateRequest asks for another version of a server's install. With nothing set, that is the newest.
type UpdateRequest struct {
	Version  string `json:"version,omitempty"`
	Bundle   string `json:"bundle,omitempty"` // the newer file of a bundle
	Rollback bool   `json:"rollback,omitempty"`
	Values   Values `json:"values,omitempty"` // replace or add to a bundle's answers
}

// InstallEvent is one step of an install or an update. Exactly one field is set.
type InstallEvent struct {
	Progress string   `json:"progress,omitempty"`
	Done     *Install `json:"done,omitempty"`
	Refusal  *Refusal `json:"refusal,omitempty"`
}

// PlanInstall says what Install would ask for and do.
func (c *Client) PlanInstall(ctx context.Context, request InstallRequest) (InstallPlan, error) {
	return fetch[InstallPlan](ctx, c, http.MethodPost, "/install/plan", request)
}

// Install returns once the server is in the registry. Ending the context abandons it and leaves nothing.
func (c *Client) Install(ctx context.Context, request InstallRequest, progress func(line string)) (Install, error) {
	return c.followInstall(ctx, "/install", request, progress)
}

// Installed describes a server's install.
func (c *Client) Installed(ctx context.Context, server string) (Install, error) {
	return fetch[Install](ctx, c, http.MethodGet, serverPath("/install", server), nil)
}

// Update switches a server to another version once that has answered a handshake.
// If there is no newer one, the install comes back unchanged.
func (c *Client) Update(ctx context.Context, server string, request UpdateRequest, progress func(line string)) (Install, error) {
	return c.followInstall(ctx, serverPath("/update", server), request, progress)
}

func (c *Client) followInstall(ctx context.Context, path string, request any, progress func(string)) (Install, error) {
	last := InstallEvent{Refusal: &Refusal{Message: "the daemon stopped before the install ended"}}
	err := stream(ctx, c, http.MethodPost, path, request, func(event InstallEvent) {
		if event.Done == nil && event.Refusal == nil {
			progress(event.Progress)
		} else {
			last = event
		}
	})
	switch {
	case err != nil:
		return Install{}, err
	case last.Refusal != nil:
		return Install{}, last.Refusal
	}
	return *last.Done, nil
}
