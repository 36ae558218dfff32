// Package cli is the perch command. To add a command, write a method of program
// that returns it, and list that in program.root.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/home"
)

const (
	exitFailure   = 1
	exitWrongCall = 2

	howToStart = "Start it with `perch`, or without the tray with `perch serve`."
)

// Options is what the command line needs from the program around it.
type Options struct {
	Version string
	Tray    func(h home.Home, hidden bool) error // runs when no command is given
}

// program is what every command works with.
type program struct {
	Options
	home     home.Home
	daemon   *control.Client
	out, err printer
	json     bool
}

// wrongCall is an error in what the person typed.
type wrongCall struct{ error }

func wrongCallf(format string, args ...any) error { return wrongCall{fmt.Errorf(format, args...)} }

// errReported fails a command that has already said why.
var errReported = errors.New("reported")

// Run does what the program's arguments ask, and returns the exit status.
func Run(options Options) int {
	p := &program{Options: options, out: printer{os.Stdout}, err: printer{os.Stderr}}
	if err := p.findHome(); err != nil {
		return p.fail(nil, err)
	}

	root, understood := p.root(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if !understood {
		err = wrongCall{err}
	}
	return p.fail(cmd, err)
}

func (p *program) findHome() (err error) {
	p.home, err = home.Find()
	p.daemon = control.NewClient(p.home.Control())
	return err
}

func (p *program) root() *cobra.Command {
	cobra.MousetrapHelpText = "" // a double click on Windows opens the tray
	cobra.EnableCommandSorting = false
	var hidden, version bool
	root := &cobra.Command{
		Use: "perch",
		Long: `Perch hosts your MCP servers once, and serves them to every AI app on this computer.

With no command it opens the window and the tray, and starts the daemon if none runs.
Set PERCH_HOME to keep its registry, state and cache in one folder.`,
		Example: `  perch add files -- npx -y @modelcontextprotocol/server-filesystem ~/Documents
  perch
  perch status`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(*cobra.Command, []string) error {
			if version {
				p.out.linef("perch %s", p.Version)
				return nil
			}
			return p.Tray(p.home, hidden)
		},
	}
	// Cobra's own flag needs a template, and with text/template the linker keeps every method of every package.
	root.Flags().BoolVarP(&version, "version", "v", false, "version for perch")
	root.Flags().BoolVar(&hidden, "hidden", false, "start with only the tray icon, as at login")
	// For the places in Windows that start a program but cannot give it variables.
	root.PersistentFlags().Func("home", "the same as "+home.Variable, func(dir string) error {
		return errors.Join(os.Setenv(home.Variable, dir), p.findHome())
	})
	root.Flag("home").Hidden = true
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Choose servers", p.add(), p.remove(), p.enable(), p.disable(), p.check())
	group("Find and install servers", p.search(), p.install(), p.update())
	group("Connect AI apps", p.importCommand(), p.connect(), p.disconnect(), p.assistants())
	group("Watch and use them", p.status(), p.tools(), p.logs(), p.restart(), p.call())
	group("Decide what to trust", p.secret(), p.login(), p.logout(), p.review(), p.approvals(), p.activity())
	group("Run Perch", p.serve(), p.stdio(), p.stop(), p.service(), p.token(), p.doctor(), p.version())
	p.offerUpgrade(root)
	return root
}

// fail says why a command failed and what to do next, and returns the exit status.
func (p *program) fail(cmd *cobra.Command, err error) int {
	if errors.Is(err, errReported) {
		return exitFailure
	}
	p.err.linef("perch: %s", strings.TrimSpace(err.Error()))
	if errors.As(err, new(wrongCall)) {
		p.err.linef("See `%s --help`.", cmd.CommandPath())
		return exitWrongCall
	}
	if errors.Is(err, control.ErrNotRunning) {
		p.err.linef(howToStart)
	}
	return exitFailure
}

// takes accepts the named arguments. Those in brackets may be left out.
func takes(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > len(names) {
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
			return fmt.Errorf("%s is missing", names[len(args)])
		}
		return nil
	}
}

// reports gives a command the --json flag.
func (p *program) reports(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&p.json, "json", false, "print JSON")
	return cmd
}

// untilInterrupted ends a context at the first Ctrl-C or request to terminate.
// A second one ends the process.
func untilInterrupted(ctx context.Context, more ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, append(more, os.Interrupt, syscall.SIGTERM)...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
