package install

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"perch/app/control"
	"perch/app/internal/programs"
	"perch/registry"
)

// ErrNeedsFile says that a bundle has nowhere to be updated from.
var ErrNeedsFile = errors.New("it was installed from a file")

// Update installs another version beside the one in use, and switches once that has answered a handshake.
func (m Manager) Update(ctx context.Context, name string, request control.UpdateRequest, progress func(line string)) (control.Install, error) {
	if request.Rollback && (request.Version != "" || request.Bundle != "") {
		return control.Install{}, errors.New("a rollback returns to the previous version, so it takes no version and no file")
	}
	_, unlocked, _, err := m.installed(name)
	if err == nil {
		err = m.hold(ctx, unlocked)
	}
	if err != nil {
		return control.Install{}, err
	}
	defer unlocked.release()
	entry, p, current, err := m.installed(name) // as they are now that nobody else can change them
	if err != nil {
		return control.Install{}, err
	}
	defer m.prune(p)

	j := m.newJob(progress, nil)
	j.place = p
	next, err := j.next(ctx, entry, current, request)
	if err == nil && next.Folder != current.Folder {
		next.Previous = current.Folder
		err = j.replace(ctx, entry, current, next)
	}
	if err != nil {
		return control.Install{}, j.redacted(err)
	}
	return p.describe(name, next), nil
}

func (m Manager) installed(name string) (registry.Server, *place, release, error) {
	entry, err := m.entry(name)
	if err != nil {
		return entry, nil, release{}, err
	}
	p, current, err := m.placeOf(entry)
	if err == nil && p == nil {
		advice := "update it the way that you got it"
		if kind, _, _ := runner(entry); kind != "" {
			advice = fmt.Sprintf("`%s` installs it", commandLine("perch", "install", name))
		}
		err = fmt.Errorf("%s was not installed by Perch: %s", name, advice)
	}
	return entry, p, current, err
}

func (j *job) replace(ctx context.Context, entry registry.Server, current, next release) error {
	updated := move(entry, j.place.id, current, next)
	if err := j.handshake(ctx, updated, next); err != nil {
		return err
	}
	return j.switchTo(ctx, next, registry.Update(entry, updated))
}

// next returns the release to switch to, installed, or the current one if there is nothing to do.
func (j *job) next(ctx context.Context, entry registry.Server, current release, request control.UpdateRequest) (release, error) {
	kept := j.place.record
	switch {
	case request.Rollback:
		previous, found := kept.in(current.Previous)
		if !found {
			return current, fmt.Errorf("%s has no previous version to return to: update it to the version or the file that you want", entry.Name)
		}
		return previous, nil
	case kept.Bundle != nil:
		return j.nextBundle(ctx, entry.Name, current, request)
	case request.Bundle != "" || len(request.Values) > 0:
		return current, fmt.Errorf("%s is a package, not a bundle: update it without a file or answers", entry.Name)
	}

	asked, err := parseSpec(kept.Package.Kind, kept.Package.spec(strings.TrimSuffix(request.Version, "latest")))
	if err != nil {
		return current, fmt.Errorf("%.60q is not a version: write it like 1.2.3", request.Version)
	}
	if missing := j.missingTool(ctx, kept.Package, entry); missing != "" {
		return current, errors.New(missing)
	}
	version, err := j.resolve(ctx, entry, asked.wanted)
	if err != nil || version == current.Version || request.Version == "" && programs.Older(version, current.Version) {
		return current, err
	}
	if known, found := kept.find(func(one release) bool { return one.Version == version }); found {
		return known, nil
	}
	return j.fetch(ctx, entry, version)
}
