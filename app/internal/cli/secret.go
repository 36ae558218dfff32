package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"perch/app/control"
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
