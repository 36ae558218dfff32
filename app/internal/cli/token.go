package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/tokens"
)

func (p *program) token() *cobra.Command {
	var rotate bool
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print the bearer token for the endpoint",
		Example: `  perch token
  echo "Authorization: Bearer $(perch token)"
  perch token --rotate`,
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return p.printToken(cmd.Context(), rotate) },
	}
	cmd.Flags().BoolVar(&rotate, "rotate", false, "replace the token, so that the old one stops working")
	return p.reports(cmd)
}

func (p *program) printToken(ctx context.Context, rotate bool) error {
	if err := p.home.Create(); err != nil {
		return err
	}
	load := tokens.Load
	if rotate {
		load = tokens.Rotate
	}
	set, err := load(p.home.Tokens())
	if err != nil {
		return err
	}
	if holder := set.Named(tokens.Default); p.json {
		err = p.out.json(holder)
	} else {
		p.out.linef("%s", holder.Token)
	}
	if err != nil || !rotate {
		return err
	}

	switch _, err := p.reload(ctx); {
	case errors.Is(err, control.ErrNotRunning):
		p.err.linef("The token is replaced. Perch is not running. %s", howToStart)
	case err != nil:
		return err
	default:
		p.err.linef("The old token no longer works. Give the new one to the assistants that used it.")
	}
	return nil
}
