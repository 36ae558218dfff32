package launch

import (
	"slices"
	"strings"

	"perch/app/internal/home"
)

// userVariables describe the user and their machine, not the calling program.
var userVariables = []string{
	// The user.
	"HOME", "USER", "LOGNAME", "SHELL", "PATH", "TMPDIR",
	// The desktop session, and XDG_*.
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "DESKTOP_SESSION", "SSH_AUTH_SOCK",
	// The locale, and LC_*.
	"LANG", "LANGUAGE", "TZ",
	// Proxies, and the certificates that they need.
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
	// Windows.
	"USERNAME", "USERDOMAIN", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP",
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)",
	"PROGRAMW6432", "COMPUTERNAME", "OS", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS",
}

func userEnvironment(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !slices.Contains(userVariables, name) && !strings.HasPrefix(name, "XDG_") && !strings.HasPrefix(name, "LC_")
	})
}

// selectHome makes the daemon find h from another folder, where a relative
// PERCH_HOME would mean something else.
func selectHome(env []string, h home.Home) []string {
	dir := ""
	if h == home.In(h.Config) {
		dir = h.Config
	}
	return append(env, home.Variable+"="+dir) // of two entries, the last counts
}
