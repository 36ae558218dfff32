// Package app is Perch assembled: the command line, the daemon behind it, and
// what the desktop app needs from both.
package app

import (
	"fmt"
	"os"

	"github.com/pelletier/go-toml/v2"

	"perch/app/internal/cli"
	"perch/app/internal/home"
	"perch/app/internal/programs"
)

// Identity is how the program names itself.
type Identity struct {
	ID, Name, Version string
}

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
			if tray, err := programs.Tray(); err == nil && programs.Headless {
				return handOver(tray)
			}
			return openOnce(Host{Identity: file.Details, Hidden: hidden, home: h}, desktop)
		},
	})
}
