package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/bridge"
	"perch/app/internal/launch"
	"perch/app/internal/service"
	"perch/app/internal/tokens"
)

func (p *program) stdio() *cobra.Command {
	var request control.Bridge
	cmd := &cobra.Command{
		Use:   "stdio",
		Short: "Serve MCP on standard input and output, for assistants that launch commands",
		Long: `Serve MCP on standard input and output. Give an assistant this command in place of a URL and a token.

It starts the daemon if none runs, outlives the daemon's restarts, and exits when its input closes.`,
		Example:           "  perch stdio\n  perch stdio --server files",
		Args:              takes(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Some assistants start their servers in the root, which is nobody's project.
			if dir, err := os.Getwd(); err == nil && dir != "/" {
				request.Dir = dir
			}
			return bridge.Run(cmd.Context(), bridge.Options{
				In: os.Stdin, Out: os.Stdout, Log: os.Stderr, Daemon: p.daemon, Request: request,
				Start:   func(ctx context.Context) error { return launch.EnsureDaemon(ctx, p.home) },
				Crashed: func() bool { return service.Crashed(p.home) },
			})
		},
	}
	cmd.Flags().StringVar(&request.Server, "server", "", "serve only this server, under its own names")
	cmd.Flags().StringVar(&request.Profile, "profile", "", "serve only this profile's servers")
	cmd.MarkFlagsMutuallyExclusive("server", "profile")
	cmd.Flags().StringVar(&request.Assistant, "assistant", tokens.Default, "act as this assistant")
	_ = cmd.RegisterFlagCompletionFunc("server", p.completeServer) // fails only for an unknown flag
	return cmd
}
