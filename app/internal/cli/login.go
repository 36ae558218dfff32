package cli

import (
	"errors"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
)

func (p *program) login() *cobra.Command {
	var noBrowser bool
	cmd := &cobra.Command{
		Use:               "login NAME",
		Short:             "Sign in to a remote server",
		Long:              "Sign in to a remote server in your browser. Every assistant can then use it.",
		Example:           "  perch login docs\n  perch login docs --no-browser",
		Args:              takes("NAME"),
		ValidArgsFunction: p.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			err := p.daemon.Login(ctx, args[0], func(url string) {
				p.out.linef("Sign in to %s at this address:\n\n  %s\n\nWaiting for you to finish. Ctrl-C cancels.", args[0], url)
				if !noBrowser {
					go p.openBrowser(url) // some openers return only when the browser closes
				}
			})
			switch {
			case err == nil:
				p.out.linef("Signed in to %s.", args[0])
			case ctx.Err() != nil:
				return errors.New("the sign-in was cancelled")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	return cmd
}

func (p *program) openBrowser(url string) {
	browser.Stdout, browser.Stderr = nil, nil // a pipe would break when this command ends
	if browser.OpenURL(url) != nil {
		p.err.linef("No browser could be opened. Open the address yourself.")
	}
}

func (p *program) logout() *cobra.Command {
	return &cobra.Command{
		Use:               "logout NAME",
		Short:             "Forget a server's sign-in",
		Example:           "  perch logout docs",
		Args:              takes("NAME"),
		ValidArgsFunction: p.completeServer,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := p.daemon.Logout(cmd.Context(), args[0]); err != nil {
				return err
			}
			p.out.linef("Signed out of %s.", args[0])
			return nil
		},
	}
}
