package registry

import (
	"time"

	"perch/transport"
)

// Server is one entry of the file, with its values as typed: "~" and "${...}"
// are not expanded. Start from [NewServer].
type Server struct {
	Name string
	Type transport.Type // set in a loaded entry; if empty, Command or URL decides

	Command string
	Args    []string
	Env     map[string]string
	Cwd     string

	URL     string
	Headers map[string]string

	Protocol string // Auto or a revision
	Enabled  bool

	ConnectTimeout time.Duration
	ReadTimeout    time.Duration
	WriteTimeout   time.Duration

	Retry             bool
	MaxRetries        int
	RetryDelay        time.Duration
	Heartbeat         *bool // nil leaves it to the transport's type
	HeartbeatInterval time.Duration

	Start       Start
	IdleTimeout time.Duration
	Scope       Scope

	Watch         []string
	DisabledTools []string
}

// Auto is the Protocol that asks the server which revision it speaks.
const Auto = "auto"

// Start says when a server runs.
type Start string

// The values of Start.
const (
	Always   Start = "always"
	OnDemand Start = "on_demand" // from the first call until it is idle
)

// Scope says who shares an instance of a server.
type Scope string

// The values of Scope.
const (
	Shared    Scope = "shared"
	PerClient Scope = "client"
)

// NewServer returns an entry with every default. It still needs a Command or
// a URL.
func NewServer(name string) Server {
	defaults := transport.DefaultConfig()
	return Server{
		Name:              name,
		Protocol:          Auto,
		Enabled:           true,
		ConnectTimeout:    defaults.ConnectTimeout,
		ReadTimeout:       defaults.ReadTimeout,
		WriteTimeout:      defaults.WriteTimeout,
		Retry:             defaults.Retry,
		MaxRetries:        defaults.MaxRetries,
		RetryDelay:        defaults.RetryDelay,
		HeartbeatInterval: defaults.HeartbeatInterval,
		Start:             Always,
		IdleTimeout:       10 * time.Minute,
		Scope:             Shared,
	}
}
