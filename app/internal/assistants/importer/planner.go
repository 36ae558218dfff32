package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/internal/names"
	"perch/registry"
)

const maxEntries = 1000

// planner gathers entries, and makes one server of those that are the same.
type planner struct {
	places assistants.Places
	reg    *registry.Registry
	plan   control.ImportPlan
	hosted map[string]string // a registry server's name, by identity
	added  map[string]int    // an index in plan.Servers, by identity
}

func newPlanner(places assistants.Places, reg *registry.Registry) *planner {
	p := &planner{places: places, reg: reg, hosted: map[string]string{}, added: map[string]int{}}
	p.plan = control.ImportPlan{Servers: []control.ImportedServer{}, Skipped: []control.SkippedServer{}}
	for _, server := range slices.Backward(reg.Servers) {
		p.hosted[identity(server)], p.hosted[filledIdentity(places, server)] = server.Name, server.Name
	}
	return p
}

// identity is equal for servers that start or reach the same thing.
func identity(s registry.Server) string {
	headers := map[string]string{}
	for name, value := range s.Headers {
		headers[strings.ToLower(name)] = value
	}
	return fmt.Sprintf("%t %q %q %q %q %q %q", s.Type == registry.SSE, s.Command, s.Args, s.Env, s.Cwd, s.URL, headers)
}

func (p *planner) skip(name, from, reason string) {
	p.plan.Skipped = append(p.plan.Skipped, control.SkippedServer{Name: name, From: from, Reason: reason})
}

// planGiven plans what the person handed over, where finding nothing is an error.
func (p *planner) planGiven(sources []source) (control.ImportPlan, error) {
	for _, s := range sources {
		p.add(s)
	}
	if len(p.plan.Servers)+len(p.plan.Skipped) == 0 {
		return p.plan, errNoServers
	}
	return p.finish(), nil
}

func (p *planner) add(from source) {
	entries := from.entries()
	if len(entries) > maxEntries {
		p.skip("", from.label, fmt.Sprintf("it has over %d servers: import it in parts", maxEntries))
		return
	}
	for _, n := range entries {
		e := convert(p.places, from, n)
		for _, project := range from.root.at("projects").all() {
			if project.at("disabledMcpServers").lists(n.name) {
				e.notef("%s turns it off in the project %s, which does not carry over", from.label, project.name)
			}
		}
		p.addEntry(from.label, e)
	}
	for _, project := range from.root.at("projects").all() {
		for _, n := range project.at("mcpServers").all() {
			p.skip(n.name, from.label, "it belongs to the project "+project.name+", and stays there")
		}
	}
}

func (p *planner) addEntry(from string, e *entry) {
	id := identity(e.Server)
	i, isAdded := p.added[id]
	switch filled, _ := p.reg.Server(e.Name); {
	case e.err != nil:
		p.skip(e.Name, from, e.err.Error())
	case IsPerch(e.Command, e.Args, e.URL, p.reg):
		p.skip(e.Name, from, "it is Perch itself")
	case p.hosted[id] != "":
		p.skip(e.Name, from, "Perch already has it, as "+p.hosted[id])
	case e.incomplete && e.isFilledInAs(filled):
		p.skip(e.Name, from, "Perch already has it, with its values filled in")
	case isAdded:
		merge(&p.plan.Servers[i], from, e)
	default:
		p.added[id] = len(p.plan.Servers)
		p.plan.Servers = append(p.plan.Servers, control.ImportedServer{Server: e.Server, From: []string{from}, Notes: e.notes})
	}
}

// isFilledInAs reports whether s is the entry once the person has supplied what it lacked.
func (e *entry) isFilledInAs(s registry.Server) bool {
	same := func(ours, theirs string) bool {
		return ours == theirs || theirs != "" && slices.Contains(e.unfilled, ours)
	}
	env := maps.Clone(s.Env) // an envFile's variables may have been added
	maps.DeleteFunc(env, func(name, _ string) bool { _, ok := e.Env[name]; return !ok })
	return same(e.Command, s.Command) && same(e.Cwd, s.Cwd) && same(e.URL, s.URL) && slices.EqualFunc(e.Args, s.Args, same) &&
		maps.EqualFunc(e.Env, env, same) && maps.EqualFunc(e.Headers, s.Headers, same)
}

func merge(into *control.ImportedServer, from string, e *entry) {
	s, defaults := &into.Server, registry.NewServer("")
	into.From, into.Notes = appendNew(into.From, from), appendNew(into.Notes, e.notes...)
	if e.Name != s.Name {
		into.Notes = appendNew(into.Notes, fmt.Sprintf("%s has it as %q", from, e.Name))
	}
	if e.Enabled != s.Enabled {
		into.Notes = appendNew(into.Notes, "it is on in one place and off in another, so it is added enabled")
	}
	s.Enabled, s.DisabledTools = s.Enabled || e.Enabled, appendNew(s.DisabledTools, e.DisabledTools...)
	if s.ReadTimeout == defaults.ReadTimeout || e.ReadTimeout != defaults.ReadTimeout && e.ReadTimeout > s.ReadTimeout {
		s.ReadTimeout = e.ReadTimeout
	}
	if s.ConnectTimeout == defaults.ConnectTimeout || e.ConnectTimeout != defaults.ConnectTimeout && e.ConnectTimeout > s.ConnectTimeout {
		s.ConnectTimeout = e.ConnectTimeout
	}
}

// finish numbers the servers whose names are taken.
func (p *planner) finish() control.ImportPlan {
	taken := map[string]bool{}
	for _, server := range p.reg.Servers {
		taken[names.Fold(server.Name)] = true
	}
	var clashes []*control.ImportedServer
	for i, imported := range p.plan.Servers {
		if taken[names.Fold(imported.Server.Name)] {
			clashes = append(clashes, &p.plan.Servers[i])
		}
		taken[names.Fold(imported.Server.Name)] = true
	}
	for _, imported := range clashes {
		wanted := imported.Server.Name
		for n := 2; taken[names.Fold(imported.Server.Name)]; n++ {
			imported.Server.Name = fmt.Sprintf("%.120s-%d", wanted, n)
		}
		taken[names.Fold(imported.Server.Name)] = true
		imported.Notes = append(imported.Notes, fmt.Sprintf("renamed, since %q is a server with other settings", wanted))
	}
	return p.plan
}
