package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/launch"
)

func (p *program) restart() *cobra.Command {
	return &cobra.Command{
		Use:               "restart NAME",
		Short:             "Stop a server and start it again",
		Example:           "  perch restart files",
		Args:              takes("NAME"),
		ValidArgsFunction: p.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := p.daemon.Restart(cmd.Context(), args[0]); err != nil {
				return err
			}
			p.out.linef("Restarted %s.", args[0])
			return nil
		},
	}
}

func (p *program) stop() *cobra.Command {
	return &cobra.Command{
		Use:               "stop",
		Short:             "Stop the daemon and every server",
		Example:           "  perch stop",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch err := launch.StopDaemon(cmd.Context(), p.home); {
			case errors.Is(err, control.ErrNotRunning):
				p.out.linef("Perch is not running.")
			case err != nil:
				return err
			default:
				p.out.linef("Stopped Perch and its servers.")
			}
			return nil
		},
	}
}
