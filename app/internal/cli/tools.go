package cli

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"perch/app/control"
)

const gistWidth = 72

func (p *program) tools() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:   "tools [NAME]",
		Short: "List the tools of every server, or of one",
		Long: `List every tool by the name that assistants see, or one server's by their own names.
With --json, each has its whole description and its input schema.`,
		Example:           "  perch tools\n  perch tools files --json",
		Args:              takes("[NAME]"),
		ValidArgsFunction: p.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			var server string
			if len(args) > 0 {
				server = args[0]
			}
			tools, err := p.daemon.Tools(cmd.Context(), server)
			switch {
			case err != nil:
				return err
			case p.json:
				return p.out.json(append([]control.Tool{}, tools...))
			case len(tools) == 0:
				p.err.linef("No tools. `perch status` shows which servers run.")
			default:
				p.out.table(toolRows(tools, server == ""))
			}
			return nil
		},
	})
}

func toolRows(tools []control.Tool, merged bool) [][]string {
	rows := [][]string{{"TOOL", "DESCRIPTION"}}
	for _, tool := range tools {
		if merged {
			tool.Name = tool.MergedName
		}
		if tool.Disabled {
			tool.Description = "(disabled) " + gist(tool.Description)
		}
		rows = append(rows, []string{tool.Name, gist(tool.Description)})
	}
	return rows
}

// gist is as much of a description as fits beside a name.
func gist(description string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(plain(description)), "\n")
	return ansi.Truncate(line, gistWidth, "…")
}
