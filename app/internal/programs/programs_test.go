//go:build unix

package programs

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder makes a folder with these programs, and returns the path of a name in it.
func folder(t *testing.T, names ...string) func(string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, name := range names {
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o700))
	}
	return func(name string) string { return filepath.Join(dir, name) }
}

func requirePaths(t *testing.T, i installation, cli, tray string) {
	t.Helper()
	if got, err := i.trayPath(false); i.cliPath(false) != cli || got != tray || err != nil {
		t.Fatalf("got %s and %s (%v), want %s and %s", i.cliPath(false), got, err, cli, tray)
	}
}

func TestEachProgramFindsTheOtherEvenAfterItsFileIsRenamed(t *testing.T) {
	for _, name := range []string{"perch", "perch-tray"} {
		in := folder(t, "perch", "perch-tray")
		i := locate(in(name), name)
		check(t, os.Rename(in(name), in("old")))
		check(t, os.WriteFile(in(name), nil, 0o700))
		requirePaths(t, i, in("perch"), in("perch-tray"))
	}
}

func TestALoneBuildIgnoresAnotherInstallationOnPath(t *testing.T) {
	in := folder(t, "mine")
	t.Setenv("PATH", folder(t, "perch", "perch-tray", "mine")(""))
	i := locate(in("mine"), "mine")
	requirePaths(t, i, in("mine"), in("mine"))
	if _, err := i.trayPath(true); !errors.Is(err, errNoTray) {
		t.Errorf("a lone headless build got %v", err)
	}
}

func TestLinksAreKeptInPlaceOfAVersionedFolder(t *testing.T) {
	for _, onPath := range []bool{true, false} {
		versioned, bin := folder(t, "perch", "perch-tray"), folder(t)
		check(t, os.Symlink(versioned("perch"), bin("perch")))
		check(t, os.Symlink(versioned("perch-tray"), bin("perch-tray")))
		called := bin("perch-tray")
		if onPath {
			t.Setenv("PATH", bin(""))
			called = versioned("perch-tray")
		}
		requirePaths(t, locate(versioned("perch-tray"), called), bin("perch"), bin("perch-tray"))
	}
}

func TestVersionsAreOrderedByTheirNumbers(t *testing.T) {
	for _, c := range []struct {
		version, than string
		want          bool
	}{
		{"0.9.0", "0.10.0", true}, {"0.10.0", "0.9.0", false}, {"1.0.0-rc.1", "1.0.0", true},
		{"1.0.0", "1.0.0", false}, {"1.0.0+a", "1.0.0+b", false}, {"", "1.0.0", false}, {"dev", "1.0.0", false},
	} {
		if Older(c.version, c.than) != c.want {
			t.Errorf("Older(%q, %q) is not %t", c.version, c.than, c.want)
		}
	}
}

func TestAHeadlessBuildUnderAnotherNameRunsItself(t *testing.T) {
	in := folder(t, "perch", "perch-next")
	if got := locate(in("perch-next"), "perch-next").cliPath(true); got != in("perch-next") {
		t.Errorf("got %s", got)
	}
}
