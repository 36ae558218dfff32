package cli

import (
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"perch/app/control"
)

func (p *program) review() *cobra.Command {
	var accept bool
	cmd := p.reports(&cobra.Command{
		Use:   "review NAME",
		Short: "Show how a server's tools have changed, and accept that",
		Long: `Show the tools that are new, or differ from the definitions last accepted.
Invisible characters are spelled out, as in \u{200B}.`,
		Example:           "  perch review files\n  perch review files --accept",
		Args:              takes("NAME"),
		ValidArgsFunction: p.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := p.daemon.Review(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if accept && len(changes) > 0 {
				digests := make([]string, len(changes))
				for i, change := range changes {
					digests[i], changes[i].Held = change.Digest, false
				}
				if err := p.daemon.Accept(cmd.Context(), args[0], digests); err != nil {
					return err
				}
			}
			if p.json {
				return p.out.json(changes)
			}
			p.printChanges(args[0], changes, accept)
			return nil
		},
	})
	cmd.Flags().BoolVar(&accept, "accept", false, "accept the changes that are shown")
	return cmd
}

func (p *program) printChanges(server string, changes []control.ToolChange, accepted bool) {
	for _, change := range changes {
		what := "has changed"
		if change.New {
			what = "is new"
		}
		if change.Held {
			what += ", and is held"
		}
		p.out.linef("%s %s:", change.Tool, what)
		for _, line := range change.Diff {
			p.out.linef("%s %s", line.Mark, line.Text)
		}
		p.out.linef("")
	}
	switch count := english.Plural(len(changes), "change", ""); {
	case len(changes) == 0:
		p.out.linef("No tool of %s has changed.", server)
	case accepted:
		p.out.linef("Accepted %s.", count)
	default:
		p.out.linef("To accept %s, run `perch review %s --accept`.", count, server)
	}
}
