package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"perch/internal/commandline"
	"perch/registry"
)

// completionPatience keeps a slow server from freezing the shell.
const completionPatience = 2 * time.Second

// completeServer offers servers' names for the first argument. It needs no daemon.
func (p *program) completeServer(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if file, err := registry.Load(p.home.Registry()); err == nil && len(args) == 0 {
		for _, server := range file.Servers {
			names = append(names, plain(server.Name))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeServerAndTool offers a server's name, and then one of its tools.
func (p *program) completeServerAndTool(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return p.completeServer(cmd, args, typed)
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	tools, _ := p.daemon.Tools(ctx, args[0])
	var names []string
	for _, tool := range tools {
		if !tool.Disabled && commandline.IsPlain(tool.Name) { // shells evaluate what they complete
			names = append(names, cobra.CompletionWithDesc(tool.Name, gist(tool.Description)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
