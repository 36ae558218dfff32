package process

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// LookupEnv reads a variable from the daemon's environment, completed by the
// person's login environment. The first call that needs the latter waits for it.
func LookupEnv(name string) (string, bool) {
	if value, ok := os.LookupEnv(name); ok && fold(name) != "PATH" {
		return value, true
	}
	env, _ := baseEnvironment(context.Background()) // fails only with its context
	v, ok := env[fold(name)]
	return v.value, ok
}

// RefreshEnv has the login environment read again when it is next needed.
func RefreshEnv() {
	login.Lock()
	defer login.Unlock()
	login.reading = nil
}

var login struct {
	sync.Mutex
	reading *loginReading
}

// A loginReading is shared by all callers, and outlasts one that gives up.
type loginReading struct {
	done chan struct{}
	env  environment
}

func loginEnvironment(ctx context.Context) (environment, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	login.Lock()
	if login.reading == nil {
		fresh := &loginReading{done: make(chan struct{})}
		login.reading = fresh
		go func() {
			defer close(fresh.done)
			fresh.env = readLoginEnvironment()
		}()
	}
	reading := login.reading
	login.Unlock()

	select {
	case <-reading.done:
		return reading.env, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for the login shell: %w", ctx.Err())
	}
}

// baseEnvironment is the daemon's own, with the login environment filling gaps.
func baseEnvironment(ctx context.Context) (environment, error) {
	fromLogin, err := loginEnvironment(ctx)
	if err != nil {
		return nil, err
	}
	own := parseEnvironment(os.Environ())
	env := environment{}
	maps.Copy(env, fromLogin)
	maps.Copy(env, own)
	if loginPath := fromLogin.path(); len(loginPath) > 0 {
		path := mergePath(own.path(), loginPath, startedFromTerminal())
		env.set("PATH", strings.Join(path, string(filepath.ListSeparator)))
	}
	return env, nil
}

func childEnvironment(ctx context.Context, extra map[string]string) (environment, error) {
	env, err := baseEnvironment(ctx)
	if err != nil {
		return nil, err
	}
	env.dropPrivate()
	for name, value := range extra {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.ContainsRune(value, 0) {
			return nil, fmt.Errorf("cannot set the variable %q: give it a name without \"=\", and use no NUL character", name)
		}
		env.set(name, value)
	}
	return env, nil
}

// startedFromTerminal goes by TERM, which a detached daemon still has. A
// desktop inherits "linux" or "dumb" from whatever started it.
func startedFromTerminal() bool {
	return runtime.GOOS == "windows" || !slices.Contains([]string{"", "dumb", "linux"}, os.Getenv("TERM"))
}

var systemFolders = []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}

// mergePath keeps a terminal's order. A desktop's or service's PATH yields to
// the shell's, or an old system Node would hide the one that the person uses;
// only folders that were put in front for the daemon alone stay there.
func mergePath(own, shell []string, fromTerminal bool) []string {
	var merged []string
	add := func(folders ...string) {
		for _, folder := range folders {
			if !slices.Contains(merged, folder) {
				merged = append(merged, folder)
			}
		}
	}
	for _, folder := range own {
		if !fromTerminal && (slices.Contains(systemFolders, folder) || slices.Contains(shell, folder)) {
			break
		}
		add(folder)
	}
	add(shell...)
	add(own...)
	return merged
}

// An environment holds variables by their folded names.
type environment map[string]variable

type variable struct{ name, value string }

func fold(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func parseEnvironment(entries []string) environment {
	env := environment{}
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env.set(name, value)
		}
	}
	return env
}

func (e environment) get(name string) string { return e[fold(name)].value }

func (e environment) set(name, value string) { e[fold(name)] = variable{name, value} }

func (e environment) path() []string {
	return slices.DeleteFunc(filepath.SplitList(e.get("PATH")), func(folder string) bool { return folder == "" })
}

// dropPrivate removes Perch's own variables, which may hold credentials.
func (e environment) dropPrivate() {
	maps.DeleteFunc(e, func(name string, _ variable) bool {
		return strings.HasPrefix(name, "PERCH_") && name != "PERCH_HOME"
	})
}

func (e environment) entries() []string {
	entries := make([]string, 0, len(e))
	for _, key := range slices.Sorted(maps.Keys(e)) {
		entries = append(entries, e[key].name+"="+e[key].value)
	}
	return entries
}
