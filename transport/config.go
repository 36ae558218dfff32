package transport

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Type names a way of reaching a server.
type Type string

// The transports that MCP defines.
const (
	Stdio          Type = "stdio"
	SSE            Type = "sse"
	StreamableHTTP Type = "streamable_http"
)

// ParseType reads a type in any of the spellings that people use. Case, "-"
// and "_" do not matter.
func ParseType(name string) (Type, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "stdio":
		return Stdio, nil
	case "sse":
		return SSE, nil
	case "streamablehttp", "http", "streamable", "streamablestateless":
		return StreamableHTTP, nil
	}
	return "", fmt.Errorf("unknown type %q: use stdio, sse or streamable_http", name)
}

// Config describes how to reach one server, whatever its type. Start from
// [DefaultConfig]: a timeout of zero means none.
type Config struct {
	// Type may be any spelling that ParseType reads. If it is empty, Command
	// means Stdio and URL means StreamableHTTP.
	Type Type

	Command Command
	URL     string
	Headers map[string]string

	// ConnectTimeout bounds reaching the server and its handshake.
	ConnectTimeout time.Duration
	// ReadTimeout bounds the wait for an answer. Progress restarts it, and it
	// stands still while the server waits for an answer of its own.
	ReadTimeout time.Duration
	// WriteTimeout bounds handing one message to the server.
	WriteTimeout time.Duration

	// A transport makes one connection. These are for whoever keeps it alive.
	Retry             bool
	MaxRetries        int
	RetryDelay        time.Duration
	Heartbeat         *bool // nil leaves it to the transport's type
	HeartbeatInterval time.Duration

	// Launcher starts Command. The default starts and stops one process, and
	// knows nothing of its descendants.
	Launcher Launcher
	// HTTPClient reaches URL. The default obeys the proxy variables. Its
	// redirect policy is replaced, so that Headers never reach another origin.
	HTTPClient *http.Client
	// Authorizer, if not nil, adds a token to every request for URL.
	Authorizer Authorizer
}

// DefaultConfig returns a Config with every default filled in.
func DefaultConfig() Config {
	return Config{
		ConnectTimeout:    30 * time.Second,
		ReadTimeout:       60 * time.Second,
		WriteTimeout:      60 * time.Second,
		Retry:             true,
		MaxRetries:        3,
		RetryDelay:        time.Second,
		HeartbeatInterval: 30 * time.Second,
	}
}
