package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"perch/app/control"
	"perch/internal/names"
	"perch/registry"
	"perch/supervisor"
	"perch/transport"
)

// name takes the name that was asked for, or else a free one.
func (d *draft) name(reg *registry.Registry, asked, suggested string) {
	isTaken := func(name string) bool {
		return slices.ContainsFunc(reg.Servers, func(s registry.Server) bool { return names.Alike(s.Name, name) })
	}
	d.plan.Name = cmp.Or(asked, suggested)
	for n := 2; asked == "" && isTaken(d.plan.Name); n++ {
		d.plan.Name = fmt.Sprintf("%s-%d", suggested, n)
	}
	if err := registry.ValidateName(d.plan.Name); err != nil {
		d.problemf("%v", err)
	} else if isTaken(d.plan.Name) {
		d.problemf("there is already a server named %q: choose another name", asked)
	}
}

func (d *draft) problemf(format string, args ...any) {
	d.addProblems(registry.Problem{Message: fmt.Sprintf(format, args...)})
}

func (d *draft) addProblems(problems ...registry.Problem) {
	for _, problem := range problems {
		if !slices.ContainsFunc(d.plan.Problems, func(known registry.Problem) bool { return known.Message == problem.Message }) {
			d.plan.Problems = append(d.plan.Problems, problem)
		}
	}
}

// checkValues notices an answer to a package, which asks nothing.
func (d *draft) checkValues(values control.Values) {
	if len(values) > 0 && len(d.plan.Inputs) == 0 && len(d.plan.Problems) == 0 {
		d.problemf("%s has no inputs: give it variables or arguments instead", d.plan.Name)
	}
}

// describeDraft completes the plan.
func (m Manager) describeDraft(ctx context.Context, d *draft) {
	j, plan, entry := m.newJob(nil, d.secrets), &d.plan, d.entry
	switch {
	case d.pkg != nil:
		place, version, from := m.freePlace(plan.Name), d.pkg.wanted, d.pkg.ecosystem()
		if d.pkg.isExact(version) {
			plan.Version = version
		} else {
			version = "VERSION"
			plan.Steps = append(plan.Steps, from.lookUp(place.path(lookUpFolder), d.pkg.wanted).String())
		}
		plan.Title = cmp.Or(plan.Title, d.pkg.Name)
		plan.Steps = append(plan.Steps, from.install(place.path(folderFor(version)), version).String())
		plan.Runs = strings.TrimSpace(fmt.Sprintf("<%s of %s> %s", cmp.Or(d.pkg.Program, "the program"), d.pkg.spec(version), commandLine(d.rest...)))
		entry.Command, entry.Args = "program", d.rest
		plan.MissingRuntime = j.missingTool(ctx, d.pkg, entry)
	case entry.URL != "":
		plan.Runs = visible(entry.URL)
	default:
		plan.Runs = launch{Command: entry.Command, Args: entry.Args}.String()
		if entry.Command != "" && filepath.Base(entry.Command) == entry.Command {
			config, _ := entry.TransportConfig(j.Supervision.Sources) // for its PATH, if it has one
			plan.MissingRuntime = supervisor.MissingProgram(ctx, transport.Command{Path: entry.Command, Env: config.Command.Env})
		}
	}
	if err := entry.Validate(); err != nil && len(plan.Problems) == 0 {
		d.problemf("%v", err)
	}
	if !d.converts { // a server's own variables may be tokens, and do not change
		for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
			plan.Settings = append(plan.Settings, visible(name+"="+entry.Env[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Headers)) {
		plan.Settings = append(plan.Settings, visible(name+": "+entry.Headers[name]))
	}
}
