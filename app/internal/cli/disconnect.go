package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/assistants"
)

func (p *program) disconnect() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "disconnect [APP]",
		Short: "Take Perch out of an assistant's config",
		Long: `Take Perch out of an assistant's config, put back the servers that were moved, and revoke its token.
If nothing else has changed the file, it gets its original bytes back. Use --all before you uninstall Perch.`,
		Example:           "  perch disconnect cursor\n  perch disconnect --all",
		Args:              takes("[APP]"),
		ValidArgsFunction: completeAppID,
		RunE: func(cmd *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return wrongCallf("name one app, or give --all")
			}
			return p.disconnectApps(cmd.Context(), args)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "disconnect every app")
	return p.reports(cmd)
}

// disconnectApps takes no ids to mean every app. One that fails holds up no other.
func (p *program) disconnectApps(ctx context.Context, ids []string) error {
	connector, err := p.connector(ctx)
	if err == nil && len(ids) == 0 {
		ids, err = connector.Connected()
	}
	if err != nil {
		return err
	}
	var failures []error
	outcomes := map[string]control.Outcome{}
	for _, id := range ids {
		id = strings.ToLower(id)
		outcome, err := connector.Disconnect(id)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		if outcomes[id] = outcome; !p.json {
			app, _ := assistants.Named(id)
			p.showOutcome("Disconnected "+cmp.Or(app.Name, id)+".", "Put back", outcome)
			if outcome.NeedsRestart {
				p.out.linef("Restart %s for it to notice.", app.Name)
			}
		}
	}
	if _, err := p.reload(ctx); !errors.Is(err, control.ErrNotRunning) {
		failures = append(failures, err)
	}
	if p.json {
		failures = append(failures, p.out.json(outcomes))
	} else if len(ids) == 0 {
		p.out.linef("No app is connected.")
	}
	return errors.Join(failures...)
}
