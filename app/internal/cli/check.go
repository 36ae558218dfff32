package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"perch/app/internal/secrets"
	"perch/registry"
)

type verdict struct {
	Registry string   `json:"registry"`
	Valid    bool     `json:"valid"`
	Servers  int      `json:"servers"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`

	missing bool
}

func (p *program) check() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:               "check",
		Short:             "Check the registry for mistakes",
		Long:              "Check the registry for mistakes. It starts no server. Warnings alone leave the exit status 0.",
		Example:           "  perch check\n  perch check --json",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			verdict := judge(p.home.Registry(), secrets.Open(p.home.State))
			if !p.json {
				p.printVerdict(verdict)
			} else if err := p.out.json(verdict); err != nil {
				return err
			}
			if !verdict.Valid {
				return errReported
			}
			return nil
		},
	})
}

func judge(path string, store *secrets.Store) verdict {
	v := verdict{Registry: path, Valid: true, Errors: []string{}, Warnings: []string{}}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		v.missing = true
		return v
	}
	file, err := registry.Load(path)
	if err != nil {
		v.Valid, v.Errors = false, strings.Split(err.Error(), "\n")
		return v
	}
	v.Servers = len(file.Servers)
	for _, warning := range file.Warnings {
		v.Warnings = append(v.Warnings, warning.Error())
	}
	userHome, _ := os.UserHomeDir()
	sources := registry.Sources{Env: os.LookupEnv, Secret: store.Lookup, Home: userHome, Dir: filepath.Dir(path)}
	for _, server := range file.Servers {
		// Only a warning, because the daemon's environment may differ from this one.
		if _, err := server.TransportConfig(sources); err != nil && server.Enabled {
			v.Warnings = append(v.Warnings, server.Name+" could not start from this shell: "+err.Error())
		}
	}
	return v
}

func (p *program) printVerdict(v verdict) {
	for _, problem := range v.Errors {
		p.err.linef("%s", problem)
	}
	for _, warning := range v.Warnings {
		p.err.linef("warning: %s", warning)
	}
	if v.missing {
		p.out.linef("%s does not exist yet. `perch add` makes it.", v.Registry)
	} else if v.Valid {
		p.out.linef("%s is valid, with %s.", v.Registry, english.Plural(v.Servers, "server", ""))
	}
}
