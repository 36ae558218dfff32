// Package app is Perch assembled: the command line, the daemon behind it, and
// what the desktop app needs from both.
package app

import (
	"context"
	"fmt"
	"os"

	"github.com/pelletier/go-toml/v2"

	"perch/app/control"
	"perch/app/internal/cli"
	"perch/app/internal/home"
	"perch/app/internal/launch"
)

// Identity is how the program names itself.
type Identity struct {
	ID, Name, Version string
}

// Host does for the desktop app what needs no daemon.
type Host struct {
	Identity
	Hidden     bool            // start with only the tray
	Relaunched <-chan struct{} // the person has launched Perch again

	home home.Home
}

// Daemon returns a client of this home's daemon, which need not be running.
func (h Host) Daemon() *control.Client { return control.NewClient(h.home.Control()) }

// StartDaemon returns once a daemon answers, or with the reason why none does.
func (h Host) StartDaemon(ctx context.Context) error {
	return launch.EnsureDaemonWithFullEnvironment(ctx, h.home)
}

// Registry is the path of the file that lists the servers.
func (h Host) Registry() string { return h.home.Registry() }

// Run does what the program's arguments ask, and returns the exit status.
// manifest is the content of FyneApp.toml. When no command is given, desktop
// runs on the calling goroutine; its error says why there can be no tray.
func Run(manifest []byte, desktop func(Host) error) int {
	var file struct{ Details Identity }
	if err := toml.Unmarshal(manifest, &file); err != nil {
		fmt.Fprintln(os.Stderr, "perch: this build's FyneApp.toml is damaged:", err)
		return 1
	}
	return cli.Run(cli.Options{
		Version: file.Details.Version,
		Tray: func(h home.Home, hidden bool) error {
			return openOnce(Host{Identity: file.Details, Hidden: hidden, home: h}, desktop)
		},
	})
}
