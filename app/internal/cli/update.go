package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/install"
	"perch/internal/commandline"
)

func (p *program) update() *cobra.Command {
	var request control.UpdateRequest
	var set []string
	cmd := &cobra.Command{
		Use:   "update [NAME] [FILE.mcpb]",
		Short: "Update an installed server, or roll it back",
		Long: `Install another version beside the one in use, and switch once it has answered a handshake.
The version before it is kept, for --rollback. With no NAME, every installed server is updated.`,
		Example: `  perch update
  perch update files --to 2026.1.14
  perch update files --rollback
  perch update notes ~/Downloads/notes.mcpb`,
		Args: takes("[NAME]", "[FILE.mcpb]"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return []string{"mcpb", "dxt"}, cobra.ShellCompDirectiveFilterFileExt
			}
			names, _ := p.installer().Installed() // a bad registry offers none
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if request.Values, err = answers(set); err != nil {
				return wrongCall{err}
			}
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			switch {
			case len(args) == 0 && (request.Rollback || request.Version != "" || len(set) > 0):
				return wrongCallf("NAME is missing")
			case len(args) == 0:
				return p.updateAll(ctx)
			case len(args) == 1 && isBundle(args[0]):
				return wrongCallf("name the server before the file")
			case len(args) == 2 && !isBundle(args[1]):
				return wrongCallf("%q is not a .mcpb file; a version goes after --to", args[1])
			case len(args) == 2:
				if request.Bundle, err = filepath.Abs(args[1]); err != nil {
					return err
				}
			}
			updated, err := p.updateOne(ctx, args[0], request)
			if err == nil && p.json {
				return p.out.json(updated)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&request.Version, "to", "", "switch to this `version`, not to the newest")
	cmd.Flags().BoolVar(&request.Rollback, "rollback", false, "return to the previous version")
	cmd.Flags().StringArrayVar(&set, "set", nil, "answer an input of the bundle, as `KEY=VALUE` (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("to", "rollback")
	return p.reports(cmd)
}

func (p *program) updateOne(ctx context.Context, name string, request control.UpdateRequest) (control.Install, error) {
	installer := p.installer()
	before, err := installer.Describe(name)
	if err != nil {
		return before, err
	}
	after, err := installer.Update(ctx, name, request, p.progress)
	switch {
	case err != nil:
		return after, interrupted(ctx, err)
	case p.json:
		return after, p.tellDaemon(ctx)
	case after.Folder == before.Folder:
		p.out.linef("%s is at %s already.", name, after.Version)
		return after, nil
	case request.Rollback:
		p.out.linef("Rolled %s back from %s to %s.", name, before.Version, after.Version)
	default:
		p.out.linef("Updated %s from %s to %s. To go back, run `%s`.", name, before.Version, after.Version, commandline.Join("perch", "update", name, "--rollback"))
	}
	return after, p.followEdit(ctx, name, staysDisabled)
}

// updateAll goes on after a failure.
func (p *program) updateAll(ctx context.Context) (failure error) {
	names, err := p.installer().Installed()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		p.narrator().linef("No server is installed by Perch. `perch install NAME` installs one that npx or uvx runs.")
	}
	all := []control.Install{}
	for _, name := range names {
		switch updated, err := p.updateOne(ctx, name, control.UpdateRequest{}); {
		case err == nil:
			all = append(all, updated)
		case ctx.Err() != nil:
			return errors.New("interrupted before " + name + " was updated")
		case errors.Is(err, install.ErrNeedsFile):
			p.narrator().linef("%s: %s", name, err)
		default:
			p.err.linef("perch: %s: %s", name, err)
			failure = errReported
		}
	}
	if p.json {
		return cmp.Or(p.out.json(all), failure)
	}
	return failure
}
