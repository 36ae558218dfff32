package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"perch/app/internal/inputs"
	"perch/registry"
	"perch/supervisor"
	"perch/transport"
)

// lookUpFolder is where a version is found out. No release has a name that begins with a dot.
const lookUpFolder = ".lookup"

// ecosystem is what differs between npm and PyPI.
type ecosystem interface {
	needs() []string
	// lookUp and install are commands. After either, version reads which one it chose.
	lookUp(dir, wanted string) launch
	install(dir, version string) launch
	version(dir string) (string, error)
	programs(dir string) (folder string)
	launch(dir string) (launch, error)
}

func (p *pkg) ecosystem() ecosystem {
	if p.Kind == npmKind {
		return npm{p}
	}
	return pypi{p}
}

func (p *pkg) noProgram(offered []string, runner string) error {
	switch {
	case len(offered) == 0:
		return fmt.Errorf("%s has no program to run: check that it is the server's package", p.Name)
	case p.Program != "":
		return fmt.Errorf("%s has no program %s, only %s: correct the entry", p.Name, p.Program, strings.Join(offered, ", "))
	}
	return fmt.Errorf("%s has several programs (%s): choose one with `perch add NAME -- %s %[1]s PROGRAM`, then run `perch install NAME`",
		p.Name, strings.Join(offered, ", "), runner)
}

// toolCommand gives a command of npm's or uv's the entry's variables, which may name a private registry.
func (j *job) toolCommand(ctx context.Context, p *pkg, entry registry.Server, tool launch) (transport.Command, error) {
	entry.Command, entry.Args, entry.Env, entry.Cwd = p.ToolFolder+tool.Command, tool.Args, merged(entry.Env, tool.Env), ""
	config, err := entry.TransportConfig(j.Supervision.Sources)
	if err == nil && p.ToolFolder != "" && supervisor.MissingProgram(ctx, config.Command) != "" {
		config.Command.Path = tool.Command
	}
	return config.Command, err
}

func (j *job) missingTool(ctx context.Context, p *pkg, entry registry.Server) string {
	for _, name := range p.ecosystem().needs() {
		command, err := j.toolCommand(ctx, p, entry, launch{Command: name})
		if err != nil {
			return "" // the install will say what is wrong with the entry
		}
		if missing := supervisor.MissingProgram(ctx, command); missing != "" {
			return missing
		}
	}
	return ""
}

// resolve turns a range or a tag into a version.
func (j *job) resolve(ctx context.Context, entry registry.Server, wanted string) (string, error) {
	p, dir := j.place.record.Package, j.place.path(lookUpFolder)
	if p.isExact(wanted) {
		return wanted, nil
	}
	j.sayf("Looking up %s", p.spec(wanted))
	_ = os.RemoveAll(dir) // a killed update may have left it
	defer func() { _ = os.RemoveAll(dir) }()
	if err := j.run(ctx, entry, dir, p.ecosystem().lookUp(dir, wanted), false); err != nil {
		return "", err
	}
	version, err := p.ecosystem().version(dir)
	if err == nil && !p.isExact(version) {
		err = fmt.Errorf("the registry gives %s the version %.60q, which is none: ask for one by its number", p.Name, version)
	}
	return version, err
}

// fetch installs a version in its final folder. It counts for nothing until the record lists it.
func (j *job) fetch(ctx context.Context, entry registry.Server, version string) (release, error) {
	p := j.place.record.Package
	fetched, err := j.place.newRelease(version)
	if err != nil {
		return fetched, err
	}
	dir, from := j.place.path(fetched.Folder), p.ecosystem()
	j.sayf("Installing %s", p.spec(version))
	if err := j.run(ctx, entry, dir, from.install(dir, version), true); err != nil {
		return fetched, err
	}
	if fetched.Version, err = from.version(dir); err != nil {
		return fetched, err
	}
	fetched.Launch, err = from.launch(dir)
	if len(p.With) > 0 { // they were asked for, perhaps for their programs
		fetched.Launch.Env = map[string]string{"PATH": inputs.Literal(from.programs(dir)) + string(filepath.ListSeparator) + "${env:PATH}"}
	}
	return fetched, err
}

// run counts npm's requests, shows the other lines if asked to, and quotes the last of them in a failure.
func (j *job) run(ctx context.Context, entry registry.Server, dir string, tool launch, show bool) error {
	p := j.place.record.Package
	command, err := j.toolCommand(ctx, p, entry, tool)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	command.Dir = dir
	const quoted = 12
	var last []string
	requests, counted := 0, time.Now()
	err = supervisor.RunProgram(ctx, command, func(line string) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "npm http") && !strings.Contains(line, "failed"):
			if requests++; time.Since(counted) > time.Second {
				counted = time.Now()
				j.sayf("Downloads so far: %d", requests)
			}
		case line != "" && !strings.Contains(line, "is not on your PATH"):
			last = append(last[max(0, len(last)-quoted+1):], line)
			if show && !strings.HasPrefix(line, "npm error") {
				j.sayf("%s", line)
			}
		}
	})
	if err == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return fmt.Errorf("%s could not be installed: %w\n%s\nCheck the name, the version and the network, then try again", p.Name, err, strings.Join(last, "\n"))
}
