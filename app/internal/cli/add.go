package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/registry"
	"perch/transport"
)

type addFlags struct {
	env, headers []string
	kind, cwd    string
}

func (p *program) add() *cobra.Command {
	var flags addFlags
	cmd := &cobra.Command{
		Use:   "add NAME (-- COMMAND... | URL)",
		Short: "Add a server",
		Long: `Add a server to the registry: a command after --, or a URL.

If the command names files in the current folder, the server will run in it.
A quoted ~ or ${env:NAME} is saved as typed, and expands when the server starts.`,
		Example: `  perch add files -- npx -y @modelcontextprotocol/server-filesystem ~/Documents
  perch add mine --env LOG_LEVEL=debug -- node server.js
  perch add docs https://example.com/mcp --header 'Authorization: Bearer ${env:DOCS_TOKEN}'
  perch add older https://example.com/sse --type sse`,
		Args: checkAddArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := flags.server(args, cmd.ArgsLenAtDash() >= 0)
			if err != nil {
				return wrongCall{err}
			}
			done := "Added " + server.Name
			if server.Cwd != "" {
				done += ", to run in " + server.Cwd
			}
			return p.edit(cmd.Context(), server.Name, registry.Add(server), done)
		},
	}
	cmd.Flags().StringArrayVarP(&flags.env, "env", "e", nil, "set a variable for the command, as `NAME=VALUE` (repeatable)")
	cmd.Flags().StringVar(&flags.cwd, "cwd", "", "run the command in this `folder`")
	cmd.Flags().StringArrayVarP(&flags.headers, "header", "H", nil, "send a header to the URL, as `'Name: value'` (repeatable)")
	cmd.Flags().StringVar(&flags.kind, "type", "", "how the URL is spoken to: streamable_http (the default) or sse")
	_ = cmd.MarkFlagDirname("cwd")
	_ = cmd.RegisterFlagCompletionFunc("type", cobra.FixedCompletions([]string{"streamable_http", "sse"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.SetFlagErrorFunc(explainAddFlag)
	return cmd
}

// server makes the entry that the arguments and flags describe.
func (f addFlags) server(args []string, isCommand bool) (server registry.Server, err error) {
	server = registry.NewServer(args[0])
	server.Type = transport.Type(f.kind)
	if server.Env, err = pairs(f.env, "=", "--env NAME=VALUE"); err != nil {
		return server, err
	}
	if server.Headers, err = pairs(f.headers, ":", "--header 'Name: value'"); err != nil {
		return server, err
	}
	for name, value := range server.Headers {
		server.Headers[name] = strings.TrimSpace(value)
	}
	switch {
	case isCommand && len(f.headers) > 0:
		return server, fmt.Errorf("--header is for a URL; a command takes --env")
	case !isCommand && (len(f.env) > 0 || f.cwd != ""):
		return server, fmt.Errorf("--env and --cwd are for a command; a URL takes --header")
	case isCommand:
		server.Command, server.Args = args[1], args[2:]
		if server.Cwd, err = folderFor(server, f.cwd); err != nil {
			return server, err
		}
	default:
		server.URL = args[1]
	}
	return server, server.Validate()
}

// pairs reads a repeated flag. Its errors never repeat a value, which may be a secret.
func pairs(given []string, separator, form string) (map[string]string, error) {
	if len(given) == 0 {
		return nil, nil
	}
	all := map[string]string{}
	for _, pair := range given {
		name, value, ok := strings.Cut(pair, separator)
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("a name and a value are needed, as in %s", form)
		}
		if _, twice := all[name]; twice {
			return nil, fmt.Errorf("%s is given twice; keep one", name)
		}
		all[name] = value
	}
	return all, nil
}

// folderFor says where a command must run, or "" if anywhere will do.
func folderFor(server registry.Server, chosen string) (string, error) {
	if expands(chosen) {
		return chosen, nil
	}
	// A command without a slash is looked up in PATH, not in the folder.
	commandIsHere := filepath.Base(server.Command) != server.Command && isRelativePath(server.Command)
	if chosen == "" && !commandIsHere && !slices.ContainsFunc(server.Args, namesFileHere) &&
		!slices.ContainsFunc(slices.Collect(maps.Values(server.Env)), isRelativePath) {
		return "", nil
	}
	dir, err := filepath.Abs(chosen)
	return strings.ReplaceAll(dir, "${", "$${"), err
}

func namesFileHere(arg string) bool {
	_, value, _ := strings.Cut(arg, "=")
	return isRelativePath(arg) || isRelativePath(value)
}

// isRelativePath reports whether text is written as one, or names something in the current folder.
func isRelativePath(text string) bool {
	if text == "" || filepath.IsAbs(text) || expands(text) {
		return false
	}
	if slashed := filepath.ToSlash(text); strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../") {
		return true
	}
	_, err := os.Lstat(text)
	return err == nil
}

// expands reports whether a path's beginning is known only at launch.
func expands(path string) bool { return strings.HasPrefix(path, "~") || strings.HasPrefix(path, "${") }
