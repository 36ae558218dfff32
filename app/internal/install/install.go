// Package install keeps packages and bundles at fixed versions, in folders of their own.
//
// The registry stays the truth: an installed server is an ordinary entry that
// points into installs/ID/VERSION, and what the registry does not mention is swept.
package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"perch/app/control"
	"perch/app/internal/home"
	"perch/registry"
	"perch/supervisor"
)

// ErrNoServer says that the registry lacks a name.
var ErrNoServer = errors.New("there is no server")

// Manager installs into one home. Any number of them may, in any number of processes.
type Manager struct {
	Home        home.Home
	Supervision supervisor.Options // for expanding values, and for handshakes
	Secrets     Secrets
	Edit        func(...registry.Change) error
}

// Secrets is the person's store.
type Secrets interface {
	Describe(context.Context) (control.Secrets, error)
	Apply(context.Context, control.Secret) error
	Conceal(value string)
}

// Install carries out the plan for a request. If it fails, nothing is left of it.
func (m Manager) Install(ctx context.Context, request control.InstallRequest, progress func(line string)) (control.Install, error) {
	d, err := m.draft(ctx, request)
	if err != nil {
		return control.Install{}, err
	}
	defer d.close()
	if err := d.obstacle(); err != nil {
		return control.Install{}, err
	}
	j := m.newJob(progress, d.secrets)
	if d.pkg == nil && d.bundle == nil {
		err := j.commit(ctx, registry.Add(d.entry))
		return control.Install{Server: d.entry.Name, Version: d.plan.Version}, err
	}

	if j.place, err = m.claim(ctx, d.entry.Name); err != nil {
		return control.Install{}, err
	}
	defer j.place.release()
	var installed release
	if d.pkg != nil {
		j.place.record.Package = d.pkg
		installed, err = j.addPackage(ctx, d)
	} else {
		j.place.record.Bundle = &bundleSource{Name: d.bundle.Name, Entry: request.Entry, Way: request.Way}
		installed, err = j.addBundle(ctx, d, request)
	}
	if err != nil {
		_ = m.inTurn(context.WithoutCancel(ctx), func() error { // a sweep takes what this leaves
			j.place.release()
			return j.place.remove()
		})
		return control.Install{}, j.redacted(err)
	}
	return j.place.describe(d.entry.Name, installed), nil
}

func (j *job) addPackage(ctx context.Context, d *draft) (release, error) {
	version, err := j.resolve(ctx, d.entry, d.pkg.wanted)
	if err != nil {
		return release{}, err
	}
	installed, err := j.fetch(ctx, d.entry, version)
	if err != nil {
		return release{}, err
	}
	entry := installed.Launch.applyTo(d.entry, d.rest)
	change := registry.Add(entry)
	if d.converts {
		if err := j.handshake(ctx, entry, installed); err != nil {
			return release{}, err
		}
		change = registry.Update(d.entry, entry)
	}
	return installed, j.switchTo(ctx, installed, change)
}

func (j *job) addBundle(ctx context.Context, d *draft, request control.InstallRequest) (release, error) {
	installed, err := j.unpack(ctx, d.bundle, d.entry.Name, request.Values, nil)
	if err != nil {
		return release{}, err
	}
	entry := registry.NewServer(d.entry.Name)
	entry.Env = request.Env
	return installed, j.switchTo(ctx, installed, registry.Add(installed.Launch.applyTo(entry, request.Args)))
}

// Describe says what is installed for a server.
func (m Manager) Describe(name string) (control.Install, error) {
	entry, err := m.entry(name)
	if err != nil {
		return control.Install{}, err
	}
	p, current, err := m.placeOf(entry)
	if p == nil || err != nil {
		_, _, unfit := parseRunner(entry)
		return control.Install{Server: name, Convertible: err == nil && unfit == nil}, err
	}
	return p.describe(name, current), nil
}

// Installed names the servers that run from an install.
func (m Manager) Installed() (names []string, err error) {
	reg, err := m.registry()
	if err != nil {
		return nil, err
	}
	for _, entry := range reg.Servers {
		if len(m.usedBy(entry)) > 0 {
			names = append(names, entry.Name)
		}
	}
	return names, nil
}

func (m Manager) registry() (*registry.Registry, error) {
	if _, err := os.Lstat(m.Home.Registry()); errors.Is(err, fs.ErrNotExist) {
		return registry.Default(), nil
	}
	return registry.Load(m.Home.Registry())
}

func (m Manager) entry(name string) (registry.Server, error) {
	reg, err := m.registry()
	if err != nil {
		return registry.Server{}, err
	}
	entry, found := reg.Server(name)
	if !found {
		return entry, fmt.Errorf("%w named %q; `perch status` lists them", ErrNoServer, name)
	}
	return entry, nil
}
