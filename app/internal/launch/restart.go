package launch

import (
	"context"
	"errors"

	"perch/app/control"
	"perch/app/internal/home"
)

// RestartDaemon replaces the daemon with one of the installed version, through
// the service if there is one.
func RestartDaemon(ctx context.Context, h home.Home) error {
	if err := control.NewClient(h.Control()).Stop(ctx); err != nil && !errors.Is(err, control.ErrNotRunning) {
		return err
	}
	return EnsureDaemonWithFullEnvironment(ctx, h)
}
