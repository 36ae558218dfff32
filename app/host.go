package app

import (
	"context"
	"errors"

	"perch/app/control"
	"perch/app/internal/home"
	"perch/app/internal/launch"
	"perch/app/internal/programs"
	"perch/app/internal/service"
)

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

// RestartDaemon replaces the daemon with one of the installed version.
func (h Host) RestartDaemon(ctx context.Context) error { return launch.RestartDaemon(ctx, h.home) }

// NewerThan reports whether this program came after that version.
func (h Host) NewerThan(version string) bool { return programs.Older(version, h.Version) }

// Registry is the path of the file that lists the servers.
func (h Host) Registry() string { return h.home.Registry() }

// Service reports whether the system runs the daemon from login.
func (h Host) Service() bool { return service.Installed(h.home) }

// SetService installs or removes the service, and leaves a daemon running whether or not that works.
func (h Host) SetService(ctx context.Context, on bool) error {
	change := service.Uninstall
	if on {
		change = service.Install
	}
	return errors.Join(change(ctx, h.home), h.StartDaemon(ctx))
}

// TrayAtLogin reports whether the tray opens at login.
func (h Host) TrayAtLogin() bool { return service.TrayAtLogin(h.home) }

// SetTrayAtLogin says whether the tray opens at login.
func (h Host) SetTrayAtLogin(_ context.Context, on bool) error {
	return service.SetTrayAtLogin(h.home, on)
}
