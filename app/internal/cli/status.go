package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/programs"
)

func (p *program) status() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:               "status",
		Short:             "Show each server's state, and what needs attention",
		Example:           "  perch status\n  perch status --json",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := p.daemon.Status(cmd.Context())
			if err != nil {
				return err
			}
			if p.json {
				return p.out.json(status)
			}
			p.printStatus(status, time.Now())
			return nil
		},
	})
}

func (p *program) printStatus(status control.Status, now time.Time) {
	endpoint := status.Endpoint
	if status.EndpointError != "" {
		endpoint = "not listening"
	}
	p.out.linef("Endpoint  %s\nRegistry  %s\n\n", endpoint, status.Registry)

	rows := [][]string{{"SERVER", "STATE", "TOOLS", "UPTIME", "RESTARTS", "MEMORY"}}
	for _, server := range status.Servers {
		rows = append(rows, statusRow(server, now))
	}
	if len(status.Servers) > 0 {
		p.out.table(rows)
	} else {
		p.out.linef("No servers yet. `perch add --help` shows how to add one.")
	}

	p.section("Assistants cannot connect", status.EndpointError)
	p.section("The registry has an error, so changes to it are not in effect", status.RegistryError)
	for _, server := range status.Servers {
		if server.Error != "" || len(server.Withheld) > 0 || server.ChangedTools > 0 {
			p.out.linef("\n%s (%s):", server.Name, server.State)
			p.explain(server)
		}
	}
	for _, warning := range status.Warnings {
		p.section("Warning", warning)
	}
	if programs.Older(p.Version, status.Version) {
		p.section("Warning", fmt.Sprintf("The daemon is version %s and this command is only %s. Upgrade or remove this copy of Perch.", status.Version, p.Version))
	}
}

func (p *program) section(title, text string) {
	if text != "" {
		p.out.linef("\n%s:", title)
		p.out.indented(text)
	}
}

// explain prints what is wrong with a server, if anything is.
func (p *program) explain(server control.Server) {
	p.out.indented(server.Error)
	if server.NextStep != "" {
		p.out.indented("Next: " + server.NextStep)
	}
	for _, withheld := range server.Withheld {
		p.out.indented("The tool " + withheld.Tool + " is withheld: " + withheld.Reason)
	}
	if server.ChangedTools > 0 {
		p.out.indented(fmt.Sprintf("%s new or changed. See `perch review %s`.", english.Plural(server.ChangedTools, "tool is", "tools are"), server.Name))
	}
}

func statusRow(server control.Server, now time.Time) []string {
	var tools, uptime, restarts, memory string
	if server.Tools > 0 || server.State == control.Running {
		tools = strconv.Itoa(server.Tools)
	}
	if server.State == control.Running && !server.StartedAt.IsZero() {
		uptime = briefly(now.Sub(server.StartedAt))
	}
	if server.State != control.Disabled {
		restarts = strconv.Itoa(server.Restarts)
	}
	if server.MemoryBytes > 0 {
		memory = humanize.IBytes(server.MemoryBytes)
	}
	return []string{server.Name, string(server.State), cmp.Or(tools, "-"), cmp.Or(uptime, "-"), cmp.Or(restarts, "-"), cmp.Or(memory, "-")}
}

func briefly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dd %dh", d/day, d%day/time.Hour)
	}
}
