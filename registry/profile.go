package registry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Profile is a named set of servers.
type Profile struct {
	Name    string
	Servers []string
	// DisabledTools are names or globs in the merged form, SERVER__TOOL.
	DisabledTools []string
	ToolMode      ToolMode
	// PinnedTools are listed even in search mode. They are written like DisabledTools.
	PinnedTools []string
}

// ToolMode says how a profile's tools are offered.
type ToolMode string

// The values of ToolMode.
const (
	AllTools    ToolMode = "all"
	SearchTools ToolMode = "search" // a tool that finds the others, and two that call them
)

// newProfile returns a profile with every default, and no servers.
func newProfile(name string) Profile { return Profile{Name: name, ToolMode: AllTools} }

func (p *Profile) keys() []key {
	return []key{
		{"servers", listField{&p.Servers, checkText}, 0},
		{"disabled_tools", listField{&p.DisabledTools, checkText}, 0},
		{"tool_mode", oneOf(&p.ToolMode, AllTools, SearchTools), 0},
		{"pinned_tools", listField{&p.PinnedTools, checkText}, 0},
	}
}

// Profile returns the profile with exactly this name.
func (r *Registry) Profile(name string) (Profile, bool) {
	i := slices.IndexFunc(r.Profiles, func(p Profile) bool { return p.Name == name })
	if i < 0 {
		return Profile{}, false
	}
	return r.Profiles[i], true
}

// ToolDisabled reports whether the profile turns off a tool with this merged name.
func (p Profile) ToolDisabled(name string) bool { return matchesAny(p.DisabledTools, name) }

// ToolPinned reports whether search mode lists a tool with this merged name.
func (p Profile) ToolPinned(name string) bool { return matchesAny(p.PinnedTools, name) }

// about makes a problem name the profile that it concerns.
func (p Profile) about(problem *Problem) *Problem {
	problem.Server, problem.Message = "", fmt.Sprintf("profile %.60q: %s", p.Name, problem.Message)
	return problem
}

func (p Profile) nameProblem() *Problem {
	if nameProblem(p.Name) == nil {
		return nil
	}
	return p.about(&Problem{Key: "name", Message: `a name has 1 to 128 characters, no "/" or "__", and no "_" or space at its end`})
}

func (r *reader) profiles(parent *node, servers []Server) (profiles []Profile) {
	known := make(map[string]bool, len(servers))
	for _, server := range servers {
		known[server.Name] = true
	}
	for _, n := range parent.children {
		p := newProfile(n.name)
		if problem := p.nameProblem(); problem != nil {
			r.note(&r.problems, n, problem)
			continue
		}
		if !r.isTable(n, "[profiles.NAME]") {
			continue
		}
		problems, warnings := len(r.problems), len(r.warnings)
		r.fill("", n, p.keys())
		for _, name := range p.Servers {
			if !known[name] {
				r.note(&r.warnings, n.child("servers"), &Problem{Key: "servers", Message: fmt.Sprintf("there is no server %.60q: correct the name, or remove it", name)})
			}
		}
		for _, problem := range slices.Concat(r.problems[problems:], r.warnings[warnings:]) {
			_ = p.about(problem) // it changes the problem in place
		}
		profiles = append(profiles, p)
	}
	return profiles
}

// profile reads one profile as it is in the file.
func (d *document) profile(name string) (Profile, error) {
	p, r, n := newProfile(name), reader{document: d}, d.find("profiles", name)
	if n == nil {
		return p, fmt.Errorf("profile %q: %w", name, ErrChanged)
	}
	if r.isTable(n, "[profiles.NAME]") {
		r.fill("", n, p.keys())
	}
	return p, join(r.problems)
}

// ChangeProfile turns the profile old into updated. Without old it adds one, and
// without updated it removes one. It fails with [ErrChanged] if the file's
// profile is no longer old.
func ChangeProfile(old, updated *Profile) Change {
	old, updated = old.resolved(), updated.resolved()
	return Change{func(d *document) error {
		if old == nil && updated == nil {
			return errors.New("a change needs an old or a new profile")
		}
		if old != nil {
			current, err := d.profile(old.Name)
			if err != nil {
				return err
			}
			if !slices.EqualFunc(current.keys(), old.keys(), key.equal) {
				return fmt.Errorf("profile %q: %w", old.Name, ErrChanged)
			}
		}
		if updated == nil {
			return d.remove("profiles", old.Name)
		}
		if problem := updated.nameProblem(); problem != nil {
			return problem
		}
		if (old == nil || old.Name != updated.Name) && d.find("profiles", updated.Name) != nil {
			return &Problem{Key: "name", Message: fmt.Sprintf("there is a profile %q already: choose another name", updated.Name)}
		}
		return d.writeProfile(old, *updated)
	}}
}

// resolved returns a copy in which an empty mode is the default one.
func (p *Profile) resolved() *Profile {
	if p == nil {
		return nil
	}
	filled := *p
	filled.ToolMode = cmp.Or(p.ToolMode, AllTools)
	return &filled
}

func (d *document) writeProfile(old *Profile, updated Profile) error {
	path := []string{"profiles", updated.Name}
	// An empty list of servers is written too, or the table could vanish with its last key.
	defaults := (&Profile{Servers: []string{"\x00"}, ToolMode: AllTools}).keys()
	var err error
	switch {
	case old == nil:
		old = &Profile{Servers: updated.Servers, ToolMode: AllTools}
		err = d.addTable(path, []setting{{"servers", list(updated.Servers)}})
	case old.Name != updated.Name:
		err = d.rename(d.find("profiles", old.Name), updated.Name)
	}
	if err != nil {
		return err
	}
	return d.setKeys(path, old.keys(), updated.keys(), defaults)
}

// renameInProfiles keeps a renamed server in its profiles, and its tools switched off or pinned there.
func (d *document) renameInProfiles(from, to string) error {
	parent := d.find("profiles")
	if parent == nil {
		return nil
	}
	for _, n := range slices.Clone(parent.children) {
		old, err := d.profile(n.name)
		if err != nil {
			return err
		}
		updated := old
		updated.Servers = slices.Clone(old.Servers)
		for i, name := range old.Servers {
			if name == from {
				updated.Servers[i] = to
			}
		}
		updated.DisabledTools = renameInPatterns(old.DisabledTools, from, to)
		updated.PinnedTools = renameInPatterns(old.PinnedTools, from, to)
		if err := d.writeProfile(&old, updated); err != nil {
			return err
		}
	}
	return nil
}

func renameInPatterns(patterns []string, from, to string) []string {
	renamed := slices.Clone(patterns)
	for i, pattern := range patterns {
		if tool, ok := strings.CutPrefix(pattern, from+"__"); ok {
			renamed[i] = to + "__" + tool
		}
	}
	return renamed
}
