package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/registry"
)

const (
	reloadPatience = 30 * time.Second
	// startPatience is how long an edit waits to say how the first start went.
	startPatience = 8 * time.Second
)

func (p *program) remove() *cobra.Command {
	cmd := p.editCommand("remove", "Remove a server, and what Perch installed for it", "Removed", registry.Remove)
	removeEntry := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		installer := p.installer()
		installs := installer.UsedBy(args[0])
		if err := removeEntry(cmd, args); err != nil {
			return err
		}
		if err := installer.Sweep(installs...); err != nil {
			p.err.linef("warning: its files are still there (%s); the daemon will try again", err)
		}
		return nil
	}
	return cmd
}

func (p *program) enable() *cobra.Command {
	return p.editCommand("enable", "Turn a server on", "Enabled",
		func(name string) registry.Change { return registry.SetEnabled(name, true) })
}

func (p *program) disable() *cobra.Command {
	return p.editCommand("disable", "Turn a server off, and keep its settings", "Disabled",
		func(name string) registry.Change { return registry.SetEnabled(name, false) })
}

func (p *program) editCommand(verb, short, done string, change func(name string) registry.Change) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Example:           "  perch " + verb + " files",
		Args:              takes("NAME"),
		ValidArgsFunction: p.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.edit(cmd.Context(), args[0], change(args[0]), done+" "+args[0])
		},
	}
}

// edit saves a change to a server, and says what the daemon made of it.
func (p *program) edit(ctx context.Context, name string, change registry.Change, done string) error {
	if err := p.home.Create(); err != nil {
		return err
	}
	saved, err := registry.Edit(p.home.Registry(), change)
	if err != nil {
		return err
	}
	p.out.linef("%s.", done)
	for _, warning := range saved.Warnings {
		if warning.Server == name {
			p.err.linef("warning: %s", warning)
		}
	}
	return p.followEdit(ctx, name, "Assistants no longer see it.")
}

// followEdit says what the daemon made of a saved change to a server, or else unseen.
func (p *program) followEdit(ctx context.Context, name, unseen string) error {
	status, err := p.reload(ctx)
	if errors.Is(err, control.ErrNotRunning) {
		p.out.linef("Perch is not running. %s", howToStart)
		return nil
	}
	if err != nil {
		return err
	}
	if status.RegistryError != "" {
		return fmt.Errorf("the change is saved, but the daemon cannot use the file: %s", status.RegistryError)
	}
	for _, server := range status.Servers {
		if server.Name == name && server.State != control.Disabled {
			p.printFirstAttempt(p.awaitFirstAttempt(ctx, server))
			return nil
		}
	}
	p.out.linef("%s", unseen)
	return nil
}

// awaitFirstAttempt returns the server's status once it has started or failed, or else the latest.
func (p *program) awaitFirstAttempt(ctx context.Context, server control.Server) control.Server {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	_ = p.daemon.Watch(ctx, func(status control.Status) { // it always ends in an error
		for _, now := range status.Servers {
			if now.Name == server.Name && server.State == control.Starting {
				server = now
			}
		}
		if server.State != control.Starting {
			cancel()
		}
	})
	return server
}

func (p *program) printFirstAttempt(server control.Server) {
	tools := english.Plural(server.Tools, "tool", "")
	switch server.State {
	case control.Running:
		p.out.linef("It is running, with %s.", tools)
	case control.Idle:
		p.out.linef("It has %s, and starts when one is called.", tools)
	case control.Starting:
		p.out.linef("It is still starting; a first download can take a while. Follow it with `perch status`.")
	default:
		p.out.linef("It did not start (%s):", server.State)
	}
	p.explain(server)
}

// reload has a running daemon take up a change that is already on disk.
func (p *program) reload(ctx context.Context) (control.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, reloadPatience)
	defer cancel()
	status, err := p.daemon.Reload(ctx)
	if err != nil {
		err = fmt.Errorf("the change is saved, but the daemon has not taken it up (%w); see %s", err, p.home.DaemonLog())
	}
	return status, err
}
