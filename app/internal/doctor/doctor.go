// Package doctor examines an installation, and writes a report that is safe to
// paste. To add a check, write a method of exam and list it in checks.
package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"perch/app/control"
	"perch/app/internal/home"
	"perch/app/internal/secrets"
	"perch/registry"
)

// Level says how much a finding matters.
type Level string

// The levels. Only Problem makes a report unhealthy.
const (
	OK      Level = "ok"
	Note    Level = "note"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is one thing that a check saw.
type Finding struct {
	Check    string `json:"check"`
	Subject  string `json:"subject,omitempty"` // such as a server's name
	Level    Level  `json:"level"`
	Code     string `json:"code,omitempty"` // a section of docs/troubleshooting.md
	Detail   string `json:"detail"`
	NextStep string `json:"next_step,omitempty"`
}

// Report is all that was found.
type Report struct {
	Version  string    `json:"version"`
	System   string    `json:"system"`
	Healthy  bool      `json:"healthy"`
	Findings []Finding `json:"findings"`
}

// checks run side by side, and are reported in this order. They need not hide secrets: Run does.
var checks = []struct {
	name string
	run  func(*exam, context.Context) []Finding
}{
	{"registry", (*exam).checkRegistry},
	{"permissions", (*exam).checkPermissions},
	{"secrets", (*exam).checkSecrets},
	{"daemon", (*exam).checkDaemon},
	{"service", (*exam).checkService},
	{"port", (*exam).checkPort},
	{"runtime", (*exam).checkRuntimes},
	{"server", (*exam).checkServers},
}

// patience is how long the daemon, or a runtime, has to answer.
const patience = 10 * time.Second

// exam is what every check may read.
type exam struct {
	home        home.Home
	userHome    string
	version     string
	store       *secrets.Store
	registry    *registry.Registry // nil if the file is bad
	registryErr error
	daemon      *control.Status // nil if none answered
	daemonErr   error           // why one that runs did not answer
}

// Run examines a home. It changes nothing in it.
func Run(ctx context.Context, h home.Home, version string) Report {
	e := &exam{home: h, version: version, store: secrets.Open(h.State), registry: registry.Default()}
	e.userHome, _ = os.UserHomeDir() // without one there is nothing to shorten
	if exists(h.Registry()) {
		e.registry, e.registryErr = registry.Load(h.Registry())
	}
	e.askDaemon(ctx)

	found := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { found[i] = check.run(e, ctx) })
	}
	running.Wait()

	report := Report{Version: version, System: runtime.GOOS + "/" + runtime.GOARCH}
	redactor := newRedactor(e.userHome, e.secrets())
	for i, findings := range found {
		for _, finding := range findings {
			finding.Check = checks[i].name
			finding.Detail, finding.NextStep = redactor.clean(e.store.Redact(finding.Detail)), redactor.shorten(finding.NextStep)
			report.Findings = append(report.Findings, finding)
		}
	}
	report.Healthy = !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Level == Problem })
	return report
}

func (e *exam) askDaemon(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status, err := control.NewClient(e.home.Control()).Status(ctx)
	switch {
	case err == nil:
		e.daemon = &status
	case !errors.Is(err, control.ErrNotRunning):
		e.daemonErr = err
	case exists(e.home.Lock()):
		lock := flock.New(e.home.Lock())
		if free, err := lock.TryRLock(); err == nil && !free {
			e.daemonErr = errors.New("it holds its lock, but cannot be reached")
		}
		_ = lock.Close()
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
