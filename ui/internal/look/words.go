package look

import (
	"fyne.io/fyne/v2/lang"

	"perch/app/control"
)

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

// Cause is a short headline for a server's error code.
func Cause(errorCode string) string {
	return lang.L("The server is not working")
}
