package look

import "fyne.io/fyne/v2/lang"

// NextStep says what to do in the window about an error code. The daemon's own advice is for a terminal.
func NextStep(errorCode string) string {
	switch errorCode {
	case "command_not_found":
		return lang.L("Install the program, or enter its full path in the server's settings.")
	case "missing_variable":
		return lang.L("Enter the value itself in the server's settings, in place of the variable.")
	case "missing_secret":
		return lang.L("Add it under Secrets in Settings. The server then starts by itself.")
	case "keychain_locked":
		return lang.L("Unlock your keychain. Perch tries again by itself.")
	case "bad_folder":
		return lang.L("Choose a working folder that exists in the server's settings.")
	case "bad_setting":
		return lang.L("Correct the value in the server's settings.")
	case "not_executable", "launch_failed":
		return lang.L("Check that the command names a program that you may run.")
	case "exited_at_start":
		return lang.L("Check the command, arguments and variables against the server's instructions.")
	case "crashed", "connection_lost", "stream_cut", "bad_list", "too_large":
		return lang.L("The Log tab may say why. Then choose Restart.")
	case "not_mcp", "http_error":
		return lang.L("Check the command or URL against the server's instructions.")
	case "timeout":
		return lang.L("If the server is just slow, allow it more time under Advanced in its settings.")
	case "protocol", "headers_stripped":
		return lang.L("Choose another MCP version under Advanced in the server's settings.")
	case "wrong_transport":
		return lang.L("Choose Test in the server's settings, which offers the right kind of connection.")
	case "loop":
		return lang.L("Remove this server, or give it the address of another.")
	case "dns":
		return lang.L("Check the spelling of the URL, and that you are online.")
	case "refused":
		return lang.L("Check that the server is running at that address, then try again.")
	case "tls":
		return lang.L("Check the URL, or ask whoever runs the server about its certificate.")
	case "proxy":
		return lang.L("Check this computer's proxy settings, then try again.")
	case "unauthorized":
		return lang.L("Sign in, or enter a token under Headers in the server's settings.")
	case "forbidden":
		return lang.L("Enter a token that has access, under Headers in the server's settings.")
	case "session_lost", "no_heartbeat", "busy", "too_many_clients":
		return lang.L("Wait a moment, then try again.")
	default:
		return lang.L("Try again. If it still fails, the server's log may say why.")
	}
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
