package cli

import "github.com/spf13/cobra"

func (p *program) version() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:               "version",
		Short:             "Print Perch's version",
		Example:           "  perch version",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			if p.json {
				return p.out.json(struct {
					Version string `json:"version"`
				}{p.Version})
			}
			p.out.linef("perch %s", p.Version)
			return nil
		},
	})
}
