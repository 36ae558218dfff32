package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"perch/app/control"
)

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
