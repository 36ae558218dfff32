package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/inputs"
	"perch/app/internal/install"
	"perch/registry"
)

const staysDisabled = "It stays disabled."

type installFlags struct {
	name, way   string
	env, set    []string
	yes, dryRun bool
}

func (p *program) install() *cobra.Command {
	var flags installFlags
	cmd := &cobra.Command{
		Use:   "install WHAT [-- ARGS...]",
		Short: "Install a server at a fixed version",
		Long: `Install a server in a folder of its own, so that it starts quickly and without the network.

WHAT is one of:
  com.example/notes      an entry of the catalog, which "perch search" finds
  npm:NAME[@VERSION]     a package from npm
  pypi:NAME[==VERSION]   a package from PyPI
  FILE.mcpb              a bundle
  NAME                   one of your servers that npx or uvx runs

The commands are shown first. For a catalog entry or a bundle, nothing runs until you agree.`,
		Example: `  perch install npm:@modelcontextprotocol/server-filesystem --name documents -- ~/Documents
  perch install com.example/notes --set NOTES_DIR=/srv/notes --yes
  perch install ~/Downloads/notes.mcpb
  perch install files`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			} else if len(args) > 1 {
				return fmt.Errorf("unexpected argument %q: put -- before the server's own arguments", args[1])
			}
			return takes("WHAT")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(args[0], args[1:])
			if err != nil {
				return wrongCall{err}
			}
			return p.runInstall(cmd, request, flags)
		},
	}
	cmd.Flags().StringVar(&flags.name, "name", "", "give the new server this `name`")
	cmd.Flags().StringVar(&flags.way, "way", "", "use this `way` of a catalog entry, such as npm or remote")
	cmd.Flags().StringArrayVar(&flags.set, "set", nil, "answer an input, as `KEY=VALUE` (repeatable)")
	cmd.Flags().StringArrayVarP(&flags.env, "env", "e", nil, "set a variable for the server and for npm or uv, as `NAME=VALUE` (repeatable)")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do not ask whether to go on")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show the inputs and the commands, and change nothing")
	return p.reports(cmd)
}

func isBundle(path string) bool {
	return slices.Contains([]string{".mcpb", ".dxt"}, strings.ToLower(filepath.Ext(path)))
}

func (f installFlags) request(what string, args []string) (request control.InstallRequest, err error) {
	request = control.InstallRequest{Name: f.name, Way: f.way, Args: args}
	if request.Env, err = pairs(f.env, "=", "--env NAME=VALUE"); err != nil {
		return request, err
	}
	if request.Values, err = answers(f.set); err != nil {
		return request, err
	}
	switch {
	case strings.HasPrefix(what, "npm:") || strings.HasPrefix(what, "pypi:"):
		request.Package = what
	case strings.Contains(what, "://"):
		return request, errors.New("that is a URL: add a server there with `perch add NAME URL`, or download a bundle and give its file")
	case isBundle(what):
		request.Bundle, err = filepath.Abs(what)
	case strings.HasPrefix(what, "@"):
		return request, fmt.Errorf("for a package from npm, write npm:%s", what)
	case strings.Contains(what, "/"):
		request.Entry = what
	default:
		request.Convert = what
	}
	if f.way != "" && request.Entry == "" {
		return request, errors.New("--way is for an entry of the catalog")
	}
	return request, err
}

// answers reads --set. A key may come several times, for an input that takes a list.
func answers(given []string) (control.Values, error) {
	values := control.Values{}
	for _, pair := range given {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, errors.New("a key and a value are needed, as in --set KEY=VALUE")
		}
		values[key] = append(values[key], value)
	}
	return values, nil
}

func (p *program) runInstall(cmd *cobra.Command, request control.InstallRequest, flags installFlags) error {
	installer := p.installer()
	plan, err := installer.Plan(cmd.Context(), request)
	if errors.Is(err, install.ErrNoServer) {
		return fmt.Errorf("there is no server named %q: for a package write npm:%[1]s or pypi:%[1]s, or look it up with `perch search`", request.Convert)
	} else if err != nil {
		return err
	}
	person, atTerminal := p.interviewer(cmd)
	if atTerminal && !flags.dryRun && plan.MissingRuntime == "" {
		if err := person.complete(cmd.Context(), installer, &request, plan, !flags.yes); err != nil {
			return err
		}
	}
	anchorPaths(&request, plan.Inputs)
	if plan, err = installer.Plan(cmd.Context(), request); err != nil {
		return err
	}
	switch {
	case flags.dryRun && p.json:
		return p.out.json(plan)
	case flags.dryRun:
		printPlan(p.out, plan)
		printInputs(p.out, plan)
		printObstacles(p.out, plan)
		return nil
	case plan.MissingRuntime != "" || len(plan.Problems) > 0:
		printObstacles(p.err, plan)
		if slices.ContainsFunc(plan.Problems, func(problem registry.Problem) bool { return problem.Key != "" }) {
			printInputs(p.err, plan)
		}
		return errReported
	}

	printPlan(p.narrator(), plan)
	if needsConsent := request.Entry != "" || request.Bundle != ""; needsConsent && !flags.yes {
		if !atTerminal {
			return errors.New("nothing was installed, since there is no terminal to ask at: if you trust this, run it again with --yes")
		}
		if err := person.confirm(); err != nil {
			return err
		}
	}
	request.Name = plan.Name
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	installed, err := installer.Install(ctx, request, p.progress)
	if err != nil {
		return interrupted(ctx, err)
	}
	done := "Added " + installed.Server
	if installed.Kind != "" {
		done = fmt.Sprintf("Installed %s %s as %s", installed.Package, installed.Version, installed.Server)
	}
	if p.json {
		return cmp.Or(p.out.json(installed), p.tellDaemon(ctx))
	}
	p.out.linef("%s.", done)
	return p.followEdit(ctx, installed.Server, staysDisabled)
}

// anchorPaths makes absolute what was typed as a path from this folder, which the server will not run in.
func anchorPaths(request *control.InstallRequest, declared []control.Input) {
	anchor := func(path string) string {
		if absolute, err := filepath.Abs(path); err == nil && path != "" && !expands(path) {
			return absolute
		}
		return path
	}
	for i, arg := range request.Args {
		if slashed := filepath.ToSlash(arg) + "/"; strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../") {
			request.Args[i] = anchor(arg)
		}
	}
	for _, input := range declared {
		if inputs.IsPath(input) {
			for i, value := range request.Values[input.Key] {
				request.Values[input.Key][i] = anchor(value)
			}
		}
	}
}

func interrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errors.New("interrupted, so nothing has changed")
	}
	return err
}

// narrator is where to say what is not the result.
func (p *program) narrator() printer {
	if p.json {
		return p.err
	}
	return p.out
}

func (p *program) progress(line string) { p.err.indented(line) }

// tellDaemon is for a change that is reported as JSON.
func (p *program) tellDaemon(ctx context.Context) error {
	if _, err := p.reload(ctx); !errors.Is(err, control.ErrNotRunning) {
		return err
	}
	return nil
}
