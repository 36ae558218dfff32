// Package control is how the tray and the command line talk to the daemon:
// the types of the control API, and its client.
//
// The API listens on a loopback port of its own. Its address and secret are in
// a file that only the owner can read; assistants' tokens do not open it.
package control

import (
	"encoding/json"
	"time"
)

// Address is the content of the file in which a daemon says how to reach it.
type Address struct {
	Version int    `json:"version"` // of the file's format
	Host    string `json:"host"`    // with the port
	Secret  string `json:"secret"`
}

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

// Tool is one tool of one server.
type Tool struct {
	Server      string          `json:"server"`
	Name        string          `json:"name"`        // as its server knows it
	MergedName  string          `json:"merged_name"` // as /mcp lists it
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
	Disabled    bool            `json:"disabled"`
}

// LogLine is one line of a server's log.
type LogLine struct {
	Time time.Time `json:"time"`
	// Source is "perch" for what the daemon did; otherwise "stderr", "stdout",
	// or "server" for a log message sent over MCP.
	Source string `json:"source"`
	Text   string `json:"text"`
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
