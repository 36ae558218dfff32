// Package importer turns other apps' config files, and pasted text, into servers.
package importer

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/registry"
)

// Plan says what an import would add, and changes nothing.
func Plan(places assistants.Places, reg *registry.Registry, from control.Import) (control.ImportPlan, error) {
	p := newPlanner(places, reg)
	if from.Text != "" {
		sources, err := textSources("pasted text", from.Text, true)
		if err != nil {
			return p.plan, err
		}
		return p.planGiven(sources)
	}
	apps := assistants.All
	if len(from.Apps) > 0 {
		apps = nil
	}
	for _, id := range from.Apps {
		app, ok := assistants.Named(id)
		if !ok {
			return p.plan, fmt.Errorf("%q is not an app that Perch knows: import its config file instead", id)
		}
		if apps = append(apps, app); len(app.Present(places)) == 0 {
			p.skip("", app.Name, "it has no config file at "+app.Files(places)[0])
		}
	}
	for _, app := range apps {
		for _, path := range app.Present(places) {
			if s, err := appSource(app, path); err != nil {
				p.skip("", app.Name, err.Error())
			} else {
				p.add(s)
			}
		}
	}
	return p.finish(), nil
}

// Run plans an import and, unless it is a dry run, makes it in one edit of the registry.
func Run(places assistants.Places, registryPath string, from control.Import) (control.ImportPlan, error) {
	return run(registryPath, from.DryRun, func(reg *registry.Registry) (control.ImportPlan, error) { return Plan(places, reg, from) })
}

// RunFile is Run for any file. Its path or its content shows its dialect.
func RunFile(places assistants.Places, registryPath, file string, dryRun bool) (control.ImportPlan, error) {
	sources, err := fileSources(places, file)
	if err != nil {
		return control.ImportPlan{}, err
	}
	return run(registryPath, dryRun, func(reg *registry.Registry) (control.ImportPlan, error) {
		return newPlanner(places, reg).planGiven(sources)
	})
}

func run(path string, dryRun bool, planFor func(*registry.Registry) (control.ImportPlan, error)) (control.ImportPlan, error) {
	reg, err := registry.LoadOrDefault(path)
	if err != nil {
		return control.ImportPlan{}, err
	}
	plan, err := planFor(reg)
	if err != nil || dryRun || len(plan.Servers) == 0 {
		return plan, err
	}
	var changes []registry.Change
	for _, imported := range plan.Servers {
		changes = append(changes, registry.Add(imported.Server))
	}
	_, err = registry.Edit(path, changes...)
	return plan, err
}

// Hosted maps the names of a file's enabled entries to the enabled servers
// that the registry has with the same settings.
func Hosted(places assistants.Places, reg *registry.Registry, app assistants.App, file string) (map[string]string, error) {
	s, err := appSource(app, file)
	if err != nil {
		return nil, err
	}
	hosted := map[string]string{}
	for _, n := range s.entries() {
		e := convert(places, s, n)
		if e.err != nil || !e.Enabled || IsPerch(e.Command, e.Args, e.URL, reg) {
			continue
		}
		for _, server := range reg.Servers {
			showsMore := slices.ContainsFunc(e.DisabledTools, func(tool string) bool { return !server.ToolDisabled(tool) })
			if server.Enabled && !showsMore && e.isSame(places, server) && (hosted[n.name] == "" || server.Name == e.Name) {
				hosted[n.name] = server.Name
			}
		}
	}
	return hosted, nil
}

// IsPerch reports whether an entry, whatever its name, leads to Perch itself.
func IsPerch(command string, args []string, address string, reg *registry.Registry) bool {
	if slices.Contains(args, "stdio") && strings.HasPrefix(programName(command), "perch") &&
		(programName(command) == "perch" || args[0] == "stdio") || len(args) > 1 && args[0] == "stdio" && slices.Contains(args, "--assistant") {
		return true
	}
	listen := registry.DefaultListen
	if reg != nil {
		listen = reg.Endpoint.Listen
	}
	_, port, _ := net.SplitHostPort(listen)
	target, err := url.Parse(address)
	return err == nil && target.Port() == port && (strings.EqualFold(target.Hostname(), "localhost") || net.ParseIP(target.Hostname()).IsLoopback())
}
