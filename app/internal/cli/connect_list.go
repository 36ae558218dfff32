package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/dustin/go-humanize"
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

func (p *program) assistants() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:               "assistants",
		Short:             "List the assistants, and whether they are connected",
		Example:           "  perch assistants\n  perch assistants --json",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return p.listAssistants(cmd.Context()) },
	})
}

func (p *program) listAssistants(ctx context.Context) error {
	connector, err := p.connector(ctx)
	if err != nil {
		return err
	}
	connector.ToolCount = p.toolCounter(ctx)
	list, err := connector.List()
	if err != nil {
		return err
	}
	observed, _ := p.daemon.Assistants(ctx) // only a daemon knows who has called
	for i := range list {
		for _, seen := range observed {
			if seen.ID == list[i].ID {
				list[i].LastSeen = seen.LastSeen
			}
		}
	}
	if p.json {
		return p.out.json(list)
	}

	rows := [][]string{{"APP", "NAME", "STATE", "PROFILE", "LAST SEEN"}}
	var warnings []string
	for _, one := range list {
		seen := "-"
		if !one.LastSeen.IsZero() {
			seen = humanize.Time(one.LastSeen)
		}
		rows = append(rows, []string{one.ID, one.Name, connectionState(one), cmp.Or(one.How.Profile, "-"), seen})
		warnings = append(warnings, one.Warnings...)
	}
	p.out.table(rows)
	p.section("Notes", strings.Join(warnings, "\n"))
	return nil
}

func connectionState(one control.Assistant) string {
	switch {
	case one.Vanished:
		return "vanished"
	case one.Connected && one.How.HTTP:
		return "connected by URL"
	case one.Connected:
		return "connected"
	case one.Installed:
		return "not connected"
	}
	return "not found"
}
