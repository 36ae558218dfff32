package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/app/control"
	"perch/app/internal/assistants/importer"
	"perch/app/internal/secrets"
)

func (p *program) secret() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep tokens and passwords out of the registry",
		Long: `Store a value under a name, and write ${secret:NAME} in the registry.
Values go into the system's keychain or, where there is none, into a file that only you can read.`,
		Example: "  perch secret set GITHUB_TOKEN\n  gh auth token | perch secret set GITHUB_TOKEN\n  perch secret list",
		Args:    takes(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(p.secretSet(), p.secretList(), p.secretRemove())
	return cmd
}

func (p *program) secretSet() *cobra.Command {
	return &cobra.Command{
		Use:     "set NAME",
		Short:   "Store a secret from a prompt or standard input, and restart the servers that use it",
		Example: "  perch secret set GITHUB_TOKEN\n  perch secret set SIGNING_KEY < key.pem",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
				return errors.New("give only the name, and the value at the prompt or on standard input, which keeps it out of your shell's history")
			}
			return takes("NAME")(cmd, args)
		},
		ValidArgsFunction: p.completeSecrets,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := args[0]
			if err := secrets.CheckName(name); err != nil {
				return wrongCall{err}
			}
			value, err := readSecret(cmd, name)
			if err == nil {
				err = secrets.CheckValue(value)
			}
			if err == nil {
				err = p.applySecret(cmd.Context(), control.Secret{Name: name, Value: value})
			}
			if err == nil {
				p.out.linef("Stored %s. In the registry, write ${secret:%[1]s}.", name)
			}
			return err
		},
	}
}

// readSecret drops the line ends that echo and editors add.
func readSecret(cmd *cobra.Command, name string) (string, error) {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return promptForSecret(file, cmd.ErrOrStderr(), "Value of "+name+" (not shown): ")
	}
	text, err := importer.ReadText(io.LimitReader(cmd.InOrStdin(), 4*secrets.MaxValue))
	return strings.TrimRight(text, "\r\n"), err
}

// promptForSecret uses raw mode, in which a line may be long and Ctrl-C leaves the terminal as it was.
func promptForSecret(in *os.File, out io.Writer, prompt string) (string, error) {
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(in.Fd()), before) }()
	keys := &pasteWatcher{Reader: in}
	value, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, out}, "").ReadPassword(prompt)
	const longestLine = 4096 // at which the terminal package stops taking keys
	switch {
	case errors.Is(err, io.EOF):
		_, _ = fmt.Fprint(out, "\r\n")
		return "", errors.New("cancelled, so nothing was stored")
	case len(value) >= longestLine || keys.severalLines:
		return "", errors.New("the prompt takes one short line, so nothing was stored: give the value on standard input")
	}
	return value, err
}

// pasteWatcher notices a paste of several lines.
type pasteWatcher struct {
	io.Reader
	severalLines bool
}

func (r *pasteWatcher) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(buffer[:n]))
	if _, rest, ended := strings.Cut(text, "\n"); ended && strings.TrimSpace(rest) != "" {
		r.severalLines = true
	}
	return n, err
}

func (p *program) secretList() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:               "list",
		Short:             "Name the stored secrets, and say where they are",
		Example:           "  perch secret list",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := p.describeSecrets(cmd.Context())
			if err != nil {
				return err
			}
			if p.json {
				return p.out.json(store)
			}
			for _, name := range store.Names {
				p.out.linef("%s", name)
			}
			if len(store.Names) == 0 {
				p.err.linef("There are no secrets yet. `perch secret set NAME` stores one.")
			}
			p.err.linef("Secrets are kept in %s.", secrets.Place(store))
			return nil
		},
	})
}

func (p *program) secretRemove() *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME",
		Short:             "Delete a secret, which stops the servers that use it",
		Example:           "  perch secret remove GITHUB_TOKEN",
		Args:              takes("NAME"),
		ValidArgsFunction: p.completeSecrets,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := p.applySecret(cmd.Context(), control.Secret{Name: args[0], Remove: true})
			if err == nil {
				p.out.linef("Removed %s.", args[0])
			}
			return err
		},
	}
}

func (p *program) completeSecrets(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	store, _ := p.describeSecrets(cmd.Context())
	return store.Names, cobra.ShellCompDirectiveNoFileComp
}

// applySecret prefers the daemon, since it may reach a keychain that this shell cannot, or the other way round.
func (p *program) applySecret(ctx context.Context, secret control.Secret) error {
	if err := p.daemon.SetSecret(ctx, secret); !errors.Is(err, control.ErrNotRunning) {
		return err
	}
	return secrets.Open(p.home.State).Apply(ctx, secret)
}

func (p *program) describeSecrets(ctx context.Context) (control.Secrets, error) {
	if store, err := p.daemon.Secrets(ctx); !errors.Is(err, control.ErrNotRunning) {
		return store, err
	}
	return secrets.Open(p.home.State).Describe(ctx)
}
