package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/app/internal/assistants/connect"
	"perch/app/internal/launch"
	"perch/app/internal/secrets"
	"perch/app/internal/service"
	"perch/registry"
)

// listPatience allows for servers that download themselves at their first start.
const listPatience = 2 * time.Minute

func (p *program) connect() *cobra.Command {
	var how control.Connection
	cmd := &cobra.Command{
		Use:   "connect APP",
		Short: "Add Perch to an assistant's config",
		Long: `Add one entry, "perch", to an assistant's config, with a token of its own. The file is backed up first,
and the rest of it stays as it is. Connecting again replaces the earlier choices.

"perch assistants" lists the apps. For any other name, you get snippets to copy.`,
		Example:           "  perch connect cursor\n  perch connect codex --move\n  perch connect vscode --http --profile work",
		Args:              takes("APP"),
		ValidArgsFunction: completeAppID,
		RunE: func(cmd *cobra.Command, args []string) error {
			how.App = strings.ToLower(args[0])
			connector, err := p.connector(cmd.Context())
			if err != nil {
				return err
			}
			if app, known := assistants.Named(how.App); known {
				return p.connectApp(cmd.Context(), connector, app, how)
			}
			return p.showSnippets(cmd.Context(), connector, how)
		},
	}
	cmd.Flags().BoolVar(&how.HTTP, "http", false, "give it the URL and its token, in place of a command")
	cmd.Flags().BoolVar(&how.Move, "move", false, "take the imported servers out of the app, so that they do not run twice")
	cmd.Flags().BoolVar(&how.Each, "each", false, "as --move, but with an entry for each server, so that tools keep their names")
	cmd.Flags().StringVar(&how.Profile, "profile", "", "let it reach only this profile")
	return p.reports(cmd)
}

func completeAppID(_ *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		for _, app := range assistants.All {
			ids = append(ids, cobra.CompletionWithDesc(app.ID, app.Name))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// connector works in this process, whose environment says where the person's apps keep their files.
func (p *program) connector(ctx context.Context) (connect.Connector, error) {
	places, err := assistants.Here()
	places.Secret = secrets.Open(p.home.State).Lookup
	ctx, cancel := context.WithTimeout(ctx, reloadPatience)
	defer cancel()
	status, _ := p.daemon.Status(ctx) // without a daemon, the registry gives the endpoint
	return connect.Connector{Home: p.home, Places: places, Endpoint: status.Endpoint}, err
}

func (p *program) connectApp(ctx context.Context, connector connect.Connector, app assistants.App, how control.Connection) error {
	outcome, err := connector.Connect(how)
	if err != nil {
		return err
	}
	outcome.Warnings = append(outcome.Warnings, p.fillLists(ctx)...)
	connector.ToolCount = p.toolCounter(ctx)
	list, err := connector.List()
	if err != nil {
		return err
	}
	for _, one := range list {
		for _, warning := range one.Warnings {
			if one.ID == app.ID && !slices.Contains(outcome.Warnings, warning) {
				outcome.Warnings = append(outcome.Warnings, warning)
			}
		}
	}
	if p.json {
		return p.out.json(outcome)
	}
	p.showOutcome("Connected "+app.Name+".", "Moved to Perch", outcome)
	if outcome.NeedsRestart {
		p.out.linef("Restart %s to see Perch.", app.Name)
	} else {
		p.out.linef("If %s is open and does not show Perch, restart it.", app.Name)
	}
	if how.HTTP {
		return p.offerStartAtLogin(ctx)
	}
	return nil
}

func (p *program) showOutcome(headline, movedLabel string, outcome control.Outcome) {
	p.out.linef("%s", headline)
	p.out.indented(strings.Join(outcome.Files, "\n"))
	if len(outcome.Moved) > 0 {
		p.out.linef("%s: %s", movedLabel, strings.Join(outcome.Moved, ", "))
	}
	for _, warning := range outcome.Warnings {
		p.out.linef("Note: %s", warning)
	}
}

// fillLists has the daemon learn every server's tools, since some apps keep the first list that they get.
func (p *program) fillLists(ctx context.Context) (warnings []string) {
	var status control.Status
	err := launch.EnsureDaemonWithFullEnvironment(ctx, p.home)
	if err == nil {
		status, err = p.reload(ctx)
	}
	if err != nil {
		return []string{"Perch is not answering: " + err.Error()}
	}
	starting := func(server control.Server) bool { return server.State == control.Starting }
	if slices.ContainsFunc(status.Servers, starting) {
		p.err.linef("Waiting for the servers to list their tools…")
		ctx, cancel := context.WithTimeout(ctx, listPatience)
		defer cancel()
		_ = p.daemon.Watch(ctx, func(now control.Status) { // it always ends in an error
			if status = now; !slices.ContainsFunc(now.Servers, starting) {
				cancel()
			}
		})
	}
	for _, server := range status.Servers {
		if server.Tools == 0 && !slices.Contains([]control.State{control.Running, control.Idle, control.Disabled}, server.State) {
			warnings = append(warnings, server.Name+" has listed no tools yet ("+string(server.State)+"). `perch status` says why.")
		}
	}
	if status.EndpointError != "" {
		warnings = append(warnings, status.EndpointError)
	}
	return warnings
}

// toolCounter has the daemon count the tools that a profile lists. It is nil while no daemon answers.
func (p *program) toolCounter(ctx context.Context) func(profile string) int {
	waiting, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	_, toolsErr := p.daemon.Tools(waiting, "") // which brings the lists up to date
	file, err := registry.Load(p.home.Registry())
	if toolsErr != nil || err != nil {
		return nil
	}
	return func(name string) int {
		profile, _ := file.Profile(name)
		if name == "" {
			for _, server := range file.Servers {
				profile.Servers = append(profile.Servers, server.Name)
			}
		}
		sizes, _ := p.daemon.ListSizes(ctx, profile) // without a count there is no warning
		if profile.ToolMode == registry.SearchTools {
			return sizes.Search.Tools
		}
		return sizes.All.Tools
	}
}

func (p *program) offerStartAtLogin(ctx context.Context) error {
	if service.Installed(p.home) || service.TrayAtLogin(p.home) {
		return nil
	}
	p.out.linef("A URL works only while Perch runs. `perch service install` starts it at login.")
	for _, stream := range []*os.File{os.Stdin, os.Stdout} {
		if info, err := stream.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
			return nil // nobody is there to ask
		}
	}
	p.out.linef("Do that now? [y/N]")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
	if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y") {
		return nil
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	if err := service.Install(ctx, p.home); err != nil {
		return err
	}
	p.out.linef("Perch now starts at login.")
	return nil
}

func (p *program) showSnippets(ctx context.Context, connector connect.Connector, how control.Connection) error {
	for _, app := range assistants.All {
		if levenshtein.ComputeDistance(how.App, app.ID) <= len(app.ID)/5 || strings.HasPrefix(app.ID, how.App+"-") {
			return wrongCallf("there is no app %q; did you mean %s? `perch assistants` lists them", how.App, app.ID)
		}
	}
	if how.Move || how.Each {
		return wrongCallf("--move and --each need an app that Perch knows; `perch assistants` lists them")
	}
	snippets, err := connector.Introduce(how.App, how.Profile)
	if err != nil {
		return err
	}
	if _, err := p.reload(ctx); err != nil && !errors.Is(err, control.ErrNotRunning) {
		return err
	}
	if p.json {
		return p.out.json(snippets)
	}
	type entry struct {
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		Env     map[string]string `json:"env,omitempty"`
		URL     string            `json:"url,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
	}
	show := func(title string, e entry) error {
		p.out.linef("\n%s", title)
		return p.out.json(map[string]map[string]entry{"mcpServers": {"perch": e}})
	}
	p.out.linef("Perch does not know where %s keeps its config. Copy one of these into it; `perch disconnect %[1]s` revokes both.", how.App)
	return errors.Join(
		show("As a command, which starts Perch when it is needed:", entry{Command: snippets.Command, Args: snippets.Args, Env: snippets.Env}),
		show("As a URL (streamable HTTP), while Perch runs:", entry{URL: snippets.URL, Headers: snippets.Headers}))
}
