package look

import (
	"strings"

	"fyne.io/fyne/v2/lang"
	"github.com/charmbracelet/x/ansi"

	"perch/app/control"
)

// Flow makes one short paragraph of text that may have many lines.
func Flow(text string, cells int) string {
	return ansi.Truncate(strings.Join(strings.Fields(ansi.Strip(text)), " "), cells, "…")
}

// WayName says what kind of thing a catalog entry offers.
func WayName(kind string) string {
	switch kind {
	case "npm":
		return lang.L("Node.js package")
	case "pypi":
		return lang.L("Python package")
	case "oci":
		return lang.L("Docker container")
	case "mcpb":
		return lang.L("Bundle")
	case "remote":
		return lang.L("Web service")
	default:
		return Flow(kind, 20)
	}
}

// StateName is a state as a person says it.
func StateName(state control.State) string {
	switch state {
	case control.Disabled:
		return lang.L("Off")
	case control.Idle:
		return lang.L("Standing by")
	case control.Starting:
		return lang.L("Starting")
	case control.Running:
		return lang.L("Running")
	case control.Retrying:
		return lang.L("Retrying")
	case control.Failed:
		return lang.L("Failed")
	case control.NeedsLogin:
		return lang.L("Needs sign-in")
	default:
		return string(state)
	}
}

// TransportName says how a server is reached.
func TransportName(transport string) string {
	switch transport {
	case "stdio":
		return lang.L("Local program")
	case "streamable_http":
		return lang.L("Web (HTTP)")
	case "sse":
		return lang.L("Web (SSE)")
	default:
		return transport
	}
}

// ChangedTools says how many of a server's tools wait for a review.
func ChangedTools(count int) string {
	return lang.N("{{.Count}} tools changed", count, struct{ Count int }{count})
}

// Cause is a short headline for a server's error code.
func Cause(errorCode string) string {
	switch errorCode {
	case "command_not_found":
		return lang.L("The program is not installed")
	case "missing_variable":
		return lang.L("An environment variable is not set")
	case "missing_secret":
		return lang.L("A secret is missing")
	case "keychain_locked":
		return lang.L("The keychain is locked")
	case "bad_folder":
		return lang.L("The working folder cannot be opened")
	case "bad_setting":
		return lang.L("A setting is not valid")
	case "not_executable", "launch_failed":
		return lang.L("The program cannot be started")
	case "exited_at_start":
		return lang.L("The program quit as it started")
	case "crashed":
		return lang.L("The program crashed")
	case "not_mcp":
		return lang.L("This is not an MCP server")
	case "timeout":
		return lang.L("The server took too long to answer")
	case "protocol":
		return lang.L("The server would not agree on a protocol")
	case "bad_list":
		return lang.L("The list of tools cannot be read")
	case "too_large":
		return lang.L("A message was too large")
	case "loop":
		return lang.L("This leads back to Perch itself")
	case "dns":
		return lang.L("The address was not found")
	case "refused":
		return lang.L("Nothing answers at that address")
	case "tls":
		return lang.L("The certificate cannot be trusted")
	case "proxy":
		return lang.L("The proxy cannot be reached")
	case "unauthorized":
		return lang.L("The server asks for credentials")
	case "forbidden":
		return lang.L("The server denies access")
	case "http_error":
		return lang.L("The server answered with an error")
	case "wrong_transport":
		return lang.L("The server needs another connection type")
	case "headers_stripped":
		return lang.L("Headers are lost on the way")
	case "session_lost":
		return lang.L("The server keeps forgetting its session")
	case "stream_cut", "connection_lost":
		return lang.L("The connection was lost")
	case "no_heartbeat":
		return lang.L("The server stopped answering")
	case "busy", "too_many_clients":
		return lang.L("The server is busy")
	default:
		return lang.L("The server is not working")
	}
}
