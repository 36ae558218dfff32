package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root is the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", "..")
}

var (
	headless = sync.OnceValues(func() (string, error) {
		info, _ := debug.ReadBuildInfo()
		if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			return build("perch-race", "-race", "-tags", "headless", ".")
		}
		return build("perch", "-tags", "headless", ".")
	})
	tray = sync.OnceValues(func() (string, error) { return build("perch-tray", ".") })

	conformanceServer = sync.OnceValues(func() (string, error) {
		return build("everything-server", "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	})
	echoServer = sync.OnceValues(func() (string, error) { return build("echo", "./tests/bench/echo") })
	floorRelay = sync.OnceValues(func() (string, error) { return build("floor", "./tests/bench/floor") })
)

// Program is the headless perch, with the race detector if the test has it.
func Program(t testing.TB) string {
	t.Helper()
	return built(t, headless)
}

// TrayProgram is perch as `make build` makes it.
func TrayProgram(t testing.TB) string {
	t.Helper()
	return built(t, tray)
}

func built(t testing.TB, program func() (string, error)) string {
	t.Helper()
	path, err := program()
	Check(t, err)
	return path
}

// build keeps programs in one place, where Go finds them up to date, so that
// the test packages of a run share one build.
func build(name string, args ...string) (string, error) {
	DependOnSources()
	path := filepath.Join(Root(), ".tools", "bin", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	cmd := exec.Command("go", append([]string{"build", "-o", path}, args...)...)
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	return path, nil
}

// DependOnSources lists the repository's folders, which tells `go test` not to
// reuse a cached result once a file in them has changed.
func DependOnSources() {
	_ = filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != Root() &&
			(strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
}

// Node is the node that `make test` provides.
func Node(t testing.TB) string {
	t.Helper()
	return installed(t, ".tools", "node", "bin", "node")
}

// NodeCommand is the command line of a program in tests/package.json.
func NodeCommand(t testing.TB, program string, args ...string) []string {
	t.Helper()
	return append([]string{Node(t), installed(t, "tests", "node_modules", ".bin", program)}, args...)
}

func installed(t testing.TB, path ...string) string {
	t.Helper()
	file := filepath.Join(Root(), filepath.Join(path...))
	if _, err := os.Stat(file); err != nil {
		t.Fatalf("a test peer is not installed; run make test (%v)", err)
	}
	return file
}
