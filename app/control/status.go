package control

import (
	"context"
	"net/http"
	"time"
)

// Status is what the daemon observes at one moment.
type Status struct {
	Version       string `json:"version"`
	PID           int    `json:"pid"`
	Endpoint      string `json:"endpoint"`
	EndpointError string `json:"endpoint_error"` // why the endpoint does not listen
	Registry      string `json:"registry"`       // the file's path
	RegistryError string `json:"registry_error"` // file, line and cause
	Logs          string `json:"logs"`           // the folder
	// Revision changes whenever the registry, an assistant or what any server offers does.
	Revision uint64   `json:"revision"`
	Warnings []string `json:"warnings"`
	Servers  []Server `json:"servers"`
}

// Usage is what the daemon itself holds, which tells whether it leaks.
type Usage struct {
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heap_bytes"` // live after a collection
}

// State is where a server is in its life.
type State string

// The states of a server.
const (
	Disabled   State = "disabled"
	Idle       State = "idle"
	Starting   State = "starting"
	Running    State = "running"
	Retrying   State = "retrying"
	Failed     State = "failed"
	NeedsLogin State = "needs_login"
)

// Server is the status of one server.
type Server struct {
	Name     string `json:"name"`
	State    State  `json:"state"`
	Type     string `json:"type"`
	Protocol string `json:"protocol"`
	PID      int    `json:"pid"`
	Tools    int    `json:"tools"`

	Error     string `json:"error"` // the cause, which may have several lines
	ErrorCode string `json:"error_code"`
	NextStep  string `json:"next_step"`
	// Withheld lists the tools that assistants are not shown.
	Withheld []Withheld `json:"withheld,omitempty"`
	// ChangedTools counts the tools that wait for a review.
	ChangedTools int `json:"changed_tools"`
	// SignedIn says that Perch holds OAuth tokens for it.
	SignedIn bool `json:"signed_in"`

	StartedAt time.Time `json:"started_at,omitzero"`
	Restarts  int       `json:"restarts"`
	// MemoryBytes is the resident memory of all its processes. Measuring has a
	// cost, so Client.Status reports it and Client.Watch does not.
	MemoryBytes uint64 `json:"memory_bytes"`
	// HeartbeatMS is how long the last heartbeat took to be answered.
	HeartbeatMS float64 `json:"heartbeat_ms,omitempty"`
	// Instances counts the copies that run, which scope = "client" multiplies.
	Instances int `json:"instances"`
}

// Withheld is a tool that is left out of lists, and why.
type Withheld struct {
	Tool   string `json:"tool"`
	Reason string `json:"reason"`
}

// Status returns what the daemon observes now.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return fetch[Status](ctx, c, http.MethodGet, "/status", nil)
}

// Usage makes the daemon collect its garbage, and returns what it still holds.
func (c *Client) Usage(ctx context.Context) (Usage, error) {
	return fetch[Usage](ctx, c, http.MethodGet, "/usage", nil)
}

// Watch reports the status now and after every change, until the context ends
// or the daemon goes away. It always returns an error.
func (c *Client) Watch(ctx context.Context, changed func(Status)) error {
	if err := stream(ctx, c, http.MethodGet, "/watch", nil, changed); err != nil {
		return err
	}
	return ErrNotRunning
}
