package registry

import (
	"slices"
	"time"

	"github.com/tidwall/match"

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

	Approve  Approve
	OnChange OnChange
	OAuth    OAuth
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
		Approve:           ApproveNever,
		OnChange:          Notify,
	}
}

// ToolDisabled reports whether DisabledTools has the tool's name or a glob for
// it, in which "*" is any characters and "?" is one.
func (s Server) ToolDisabled(name string) bool { return matchesAny(s.DisabledTools, name) }

func matchesAny(patterns []string, name string) bool {
	const effort = 1000 // a server chooses the name, so bound the backtracking
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, gaveUp := match.MatchLimit(name, pattern, effort)
		return pattern == name || matched || gaveUp
	})
}

// SameLaunch reports whether a running instance of s can go on as other.
func (s Server) SameLaunch(other Server) bool {
	s, other = s.resolved(), other.resolved()
	return slices.EqualFunc(s.keys(), other.keys(), func(a, b key) bool { return !a.has(launch) || a.equal(b) })
}

// resolved returns s with Type filled in and in its usual spelling.
func (s Server) resolved() Server {
	if s.Type == "" {
		s.Type = s.defaults().Type
	} else if kind, err := transport.ParseType(string(s.Type)); err == nil {
		s.Type = kind
	}
	return s
}

// defaults returns the values that the entry need not spell out.
func (s Server) defaults() Server {
	defaults := NewServer(s.Name)
	defaults.Type = transport.Stdio
	if s.URL != "" {
		defaults.Type = transport.StreamableHTTP
	}
	return defaults
}
