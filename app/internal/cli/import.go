package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/app/internal/assistants/importer"
	"perch/app/internal/secrets"
	"perch/internal/commandline"
)

func (p *program) importCommand() *cobra.Command {
	var dryRun, moveSecrets bool
	var apps []string
	for _, app := range assistants.All {
		apps = append(apps, app.ID)
	}
	cmd := &cobra.Command{
		Use:   "import [APP|FILE|-]",
		Short: "Add the servers that your AI apps already have",
		Long: `Add servers from every app found, from one app, from a file, or with - from
standard input: JSON, TOML, a command line or a URL, as a README gives it.
The apps' own files are not changed.

Apps: ` + strings.Join(apps, ", ") + ".",
		Example: `  perch import --dry-run
  perch import cursor --secrets
  perch import .mcp.json
  echo 'npx -y @modelcontextprotocol/server-memory' | perch import -`,
		Args:              takes("[APP|FILE|-]"),
		ValidArgsFunction: cobra.FixedCompletions(apps, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := p.importFrom(strings.Join(args, ""), cmd.InOrStdin(), dryRun || moveSecrets)
			var moved []string
			if err == nil && moveSecrets {
				moved, err = p.importWithSecrets(cmd.Context(), plan, dryRun)
			}
			if err != nil {
				return err
			}
			note := secretsNote(plan, moved, dryRun)
			if err := p.printImport(plan, dryRun); err != nil {
				return err
			}
			if note != "" && !p.json {
				p.out.linef("%s", note)
			}
			if dryRun || len(plan.Servers)+len(moved) == 0 {
				return nil
			}
			status, err := p.reload(cmd.Context())
			switch {
			case errors.Is(err, control.ErrNotRunning):
				p.err.linef("Perch is not running. %s", howToStart)
				return nil
			case err == nil && status.RegistryError != "":
				return fmt.Errorf("the servers are saved, but the daemon cannot use the file: %s", status.RegistryError)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would be added, and add nothing")
	cmd.Flags().BoolVar(&moveSecrets, "secrets", false, "move token-like values, also those already in the registry, to the secret store")
	return p.reports(cmd)
}

func (p *program) importFrom(source string, stdin io.Reader, dryRun bool) (plan control.ImportPlan, err error) {
	places, err := assistants.Here()
	if err == nil && !dryRun {
		err = p.home.Create()
	}
	if err != nil {
		return plan, err
	}
	places.Secret = secrets.Open(p.home.State).Lookup
	from := control.Import{DryRun: dryRun}
	switch _, isApp := assistants.Named(source); {
	case isApp:
		from.Apps = []string{source}
	case source == "-":
		if from.Text, err = importer.ReadText(stdin); err != nil {
			return plan, err
		}
		if from.Text == "" {
			return plan, errors.New("standard input is empty: pipe in a server's config, command line or URL")
		}
	case source != "":
		if _, err := os.Stat(source); errors.Is(err, os.ErrNotExist) {
			return plan, wrongCallf("%q is neither a file nor an app that Perch knows", source)
		}
		return importer.RunFile(places, p.home.Registry(), source, dryRun)
	}
	return importer.Run(places, p.home.Registry(), from)
}

func (p *program) printImport(plan control.ImportPlan, dryRun bool) error {
	for i := range plan.Servers {
		plan.Servers[i].Server = importer.Redact(plan.Servers[i].Server)
	}
	if p.json {
		return p.out.json(plan)
	}
	for _, imported := range plan.Servers {
		s, state := imported.Server, ""
		if !s.Enabled {
			state = ", disabled"
		}
		p.out.linef("+ %s (from %s%s)", s.Name, strings.Join(imported.From, ", "), state)
		if s.URL != "" {
			p.out.indented(s.URL)
		} else {
			p.out.indented(commandline.Join(append([]string{s.Command}, s.Args...)...))
		}
		if names := slices.Concat(slices.Sorted(maps.Keys(s.Env)), slices.Sorted(maps.Keys(s.Headers))); len(names) > 0 {
			p.out.indented("with " + strings.Join(names, ", "))
		}
		for _, note := range imported.Notes {
			p.out.indented("note: " + note)
		}
	}
	for _, skipped := range plan.Skipped {
		if skipped.Name == "" {
			p.out.linef("- %s: %s", skipped.From, skipped.Reason)
		} else {
			p.out.linef("- %s (from %s) is skipped: %s", skipped.Name, skipped.From, skipped.Reason)
		}
	}
	switch count := english.Plural(len(plan.Servers), "server", ""); {
	case len(plan.Servers)+len(plan.Skipped) == 0:
		p.out.linef("Found no servers. Name a config file, or add one with `perch add`.")
	case len(plan.Servers) == 0:
		p.out.linef("Nothing to add.")
	case dryRun:
		p.out.linef("Would add %s. Run this again without --dry-run to do so.", count)
	default:
		p.out.linef("Added %s to %s.", count, p.home.Registry())
	}
	return nil
}
