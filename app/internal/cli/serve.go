package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/daemon"
	"perch/app/internal/launch"
	"perch/app/internal/service"
)

func (p *program) serve() *cobra.Command {
	var managed bool
	cmd := &cobra.Command{
		Use:               "serve",
		Short:             "Run the daemon in the foreground, without the tray",
		Long:              "Run the daemon in the foreground, and print its log. Ctrl-C or `perch stop` ends it and every server.",
		Example:           "  perch serve\n  PERCH_HOME=./trial perch serve",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Outlive whoever reads our output. Servers would inherit signal.Ignore.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, stop := untilInterrupted(cmd.Context(), hangUp()...)
			defer stop()
			// Standard error is kept for the reason of a failure, which package launch reads.
			err := service.Host(ctx, func(ctx context.Context) error {
				return daemon.Run(ctx, daemon.Options{Home: p.home, Version: p.Version, Console: console{p.out.to}, Ready: p.announce})
			})
			if errors.Is(err, daemon.ErrAlreadyRunning) {
				if managed {
					return nil // a failure would be retried, and would undo that daemon's `perch stop`
				}
				return fmt.Errorf("%s; `perch status` shows it, and `perch stop` ends it", launch.AlreadyRunning)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&managed, "service", false, "run for a service manager")
	cmd.Flag("service").Hidden = true
	return cmd
}

// hangUp is the signal of a closed terminal, unless nohup asked that we stay.
func hangUp() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return nil
	}
	return []os.Signal{syscall.SIGHUP}
}

func (p *program) announce(status control.Status) {
	if status.EndpointError == "" {
		p.out.linef("Perch %s is serving at %s\n`perch token` prints the bearer token.", p.Version, status.Endpoint)
	}
	p.out.linef("The registry is %s", status.Registry)
	p.section("Assistants cannot connect", status.EndpointError)
	p.section("The registry has an error", status.RegistryError)
}

// console shows the daemon's log. It never fails, so that a closed terminal
// cannot cost the log file a line.
type console struct{ to io.Writer }

func (c console) Write(text []byte) (int, error) {
	_, _ = io.WriteString(c.to, plain(string(text)))
	return len(text), nil
}
