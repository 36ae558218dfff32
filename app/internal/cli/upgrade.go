package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"perch/app/internal/launch"
	"perch/app/internal/programs"
)

// versionPatience keeps a daemon that hangs from holding up commands that do not need it.
const versionPatience = time.Second

// offerUpgrade has commands mention an older daemon, and gives restart the flag that replaces it.
func (p *program) offerUpgrade(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "add", "remove", "enable", "disable", "status", "tools", "logs", "call", "version":
			cmd.PreRun = func(cmd *cobra.Command, _ []string) { p.mentionOlderDaemon(cmd.Context()) }
		case "restart":
			p.addDaemonFlag(cmd)
		}
	}
}

func (p *program) mentionOlderDaemon(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, versionPatience)
	defer cancel()
	if status, err := p.daemon.Status(ctx); err == nil && programs.Older(status.Version, p.Version) {
		p.err.linef("perch: version %s is installed, but the daemon is still %s; run `perch restart --daemon`", p.Version, status.Version)
	}
}

func (p *program) addDaemonFlag(restart *cobra.Command) {
	daemon := restart.Flags().Bool("daemon", false, "restart Perch itself, as after an upgrade; AI apps stay connected")
	restart.Use, restart.Short = "restart NAME | --daemon", "Stop a server, or Perch itself, and start it again"
	restart.Example += "\n  perch restart --daemon"
	takesServer, restartServer := restart.Args, restart.RunE
	restart.Args = func(cmd *cobra.Command, args []string) error {
		if *daemon {
			return takes()(cmd, args)
		}
		return takesServer(cmd, args)
	}
	restart.RunE = func(cmd *cobra.Command, args []string) error {
		if *daemon {
			return p.restartDaemon(cmd.Context())
		}
		p.mentionOlderDaemon(cmd.Context())
		return restartServer(cmd, args)
	}
}

func (p *program) restartDaemon(ctx context.Context) error {
	if err := launch.RestartDaemon(ctx, p.home); err != nil {
		return err
	}
	status, err := p.daemon.Status(ctx)
	if err != nil {
		return err
	}
	if programs.Older(status.Version, p.Version) {
		p.err.linef("perch: the daemon came back as version %s, so a service or an AI app starts another copy of Perch.", status.Version)
		p.err.linef("Upgrade that copy too, or run `perch service install` to use this one.")
		return errReported
	}
	p.out.linef("Restarted Perch. Version %s is running.", status.Version)
	return nil
}
