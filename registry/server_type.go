package registry

import "perch/transport"

// Type is how a server is reached.
type Type = transport.Type

// The values of a server's type.
const (
	Stdio          = transport.Stdio
	StreamableHTTP = transport.StreamableHTTP
	SSE            = transport.SSE
)

// Revisions lists the MCP versions that a server's protocol may name, besides Auto.
func Revisions() []string { return transport.Revisions() }
