package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"perch/app/internal/doctor"
)

func (p *program) doctor() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong, in a report that is safe to paste",
		Long: `Check the registry, file permissions, the daemon, the port, runtimes and each server.

If the daemon runs, this reports what it observes. Otherwise each enabled server is started once and stopped.
The report hides secrets and your home folder. The exit status is 1 if there is a problem.`,
		Example:           "  perch doctor\n  perch doctor --json",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			report := doctor.Run(ctx, p.home, p.Version)
			if ctx.Err() != nil {
				return errReported
			}
			if !p.json {
				p.printReport(report)
			} else if err := p.out.json(report); err != nil {
				return err
			}
			if !report.Healthy {
				return errReported
			}
			return nil
		},
	})
}

func (p *program) printReport(report doctor.Report) {
	const margin = "\n         "
	p.out.linef("Perch %s on %s\n\n", report.Version, report.System)
	for _, finding := range report.Findings {
		title, text := strings.TrimSpace(finding.Check+" "+finding.Subject), finding.Detail
		if finding.Code != "" {
			title += " (" + finding.Code + ")"
		}
		if finding.NextStep != "" {
			text += "\nNext: " + finding.NextStep
		}
		p.out.linef("%-8s %s: %s", finding.Level, title, strings.ReplaceAll(text, "\n", margin))
	}
	if report.Healthy {
		p.out.linef("\nNo problems found.")
	} else {
		p.out.linef("\nSomething needs your attention: see the lines marked \"problem\".")
	}
}
