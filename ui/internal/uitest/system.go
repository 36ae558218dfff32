package uitest

import (
	"context"
	"sync/atomic"
)

// System stands in for the installation and the login settings, which a test must not change.
type System struct {
	Upgraded atomic.Bool           // whether the app is newer than the daemon, until that is restarted
	Refusal  atomic.Pointer[error] // if set, what every change fails with

	service, tray atomic.Bool
}

// NewerThan reports whether the test has upgraded the app.
func (s *System) NewerThan(string) bool { return s.Upgraded.Load() }

// Service reports what SetService was last told.
func (s *System) Service() bool { return s.service.Load() }

// SetService records the choice.
func (s *System) SetService(_ context.Context, on bool) error { return s.set(&s.service, on) }

// TrayAtLogin reports what SetTrayAtLogin was last told.
func (s *System) TrayAtLogin() bool { return s.tray.Load() }

// SetTrayAtLogin records the choice.
func (s *System) SetTrayAtLogin(_ context.Context, on bool) error { return s.set(&s.tray, on) }

func (s *System) set(setting *atomic.Bool, on bool) error {
	if refusal := s.Refusal.Load(); refusal != nil {
		return *refusal
	}
	setting.Store(on)
	return nil
}

// RestartDaemon stops the daemon and starts another.
func (d *Daemon) RestartDaemon(ctx context.Context) error {
	if err := d.set(&d.Upgraded, false); err != nil {
		return err
	}
	if err := d.Control.Stop(ctx); err != nil {
		return err
	}
	return d.StartDaemon(ctx)
}
