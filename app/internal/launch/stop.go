package launch

import (
	"context"
	"errors"

	"perch/app/control"
	"perch/app/internal/home"
	"perch/app/internal/service"
)

// RestartDaemon replaces the daemon with one of the installed version, through
// the service if there is one.
func RestartDaemon(ctx context.Context, h home.Home) error {
	if err := service.StopDaemon(ctx, h); err != nil && !errors.Is(err, control.ErrNotRunning) {
		return err
	}
	return EnsureDaemonWithFullEnvironment(ctx, h)
}

// StopDaemon stops the daemon so that neither a bridge nor the service brings it back.
func StopDaemon(ctx context.Context, h home.Home) error {
	err := service.StopDaemon(ctx, h)
	if s, installed := service.Find(h); installed && errors.Is(err, control.ErrNotRunning) {
		_ = s.Stop(ctx) // it may be about to recover from a crash; the machine's needs rights that we may lack
	}
	return err
}
