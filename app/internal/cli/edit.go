package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/registry"
)

const reloadPatience = 30 * time.Second

func (p *program) remove() *cobra.Command {
	return p.editCommand("remove", "Remove a server from the registry", "Removed", registry.Remove)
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
			p.out.linef("Its state is %s. Follow it with `perch status`.", server.State)
			p.explain(server)
			return nil
		}
	}
	p.out.linef("Assistants no longer see it.")
	return nil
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
