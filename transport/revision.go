package transport

// The newest revision of each era of MCP. Legacy revisions begin with an
// initialize handshake; modern ones describe the client in every request.
const (
	LatestLegacy = "2025-11-25"
	LatestModern = "2026-07-28"
)

// Revisions lists the revisions of MCP that Perch speaks, newest first.
func Revisions() []string {
	return []string{LatestModern, LatestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// IsLegacy reports whether revision is a known one with a handshake.
func IsLegacy(revision string) bool {
	switch revision {
	case LatestLegacy, "2025-06-18", "2025-03-26", "2024-11-05":
		return true
	}
	return false
}

// The keys of _meta that MCP reserves.
const (
	MetaProgressToken  = "progressToken"
	MetaRevision       = "io.modelcontextprotocol/protocolVersion"
	MetaClientInfo     = "io.modelcontextprotocol/clientInfo"
	MetaCapabilities   = "io.modelcontextprotocol/clientCapabilities"
	MetaLogLevel       = "io.modelcontextprotocol/logLevel"
	MetaServerInfo     = "io.modelcontextprotocol/serverInfo"
	MetaSubscriptionID = "io.modelcontextprotocol/subscriptionId"
	MetaRelatedTask    = "io.modelcontextprotocol/related-task"
)
