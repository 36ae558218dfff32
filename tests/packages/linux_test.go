//go:build packages

package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"perch/tests/internal/rig"
)

func TestDebHostsAServerAndItsRemovalLeavesTheRegistry(t *testing.T) {
	if exec.Command("dpkg-query", "--status", "perch").Run() == nil {
		t.Fatal("perch is installed, and this test would remove it; remove it yourself first")
	}
	t.Cleanup(func() { run(t, "dpkg", "--purge", "perch") })
	run(t, "dpkg", "--install", packaged(t, ".deb"))
	rig.RequireText(t, run(t, "dpkg", "--listfiles", "perch"),
		"/usr/share/applications/app.perch.Perch.desktop",
		"/usr/share/icons/hicolor/48x48/apps/app.perch.Perch.png",
		"/usr/share/metainfo/app.perch.Perch.metainfo.xml",
		"/usr/share/bash-completion/completions/perch")
	rig.RequireText(t, run(t, "/usr/bin/perch-tray", "version"), version(t))

	perch := hostServer(t, "/usr/bin/perch")
	registry := perch.Read()
	purge := exec.Command("dpkg", "--purge", "perch")
	purge.Env = perch.Env
	succeed(t, purge)
	requireGone(t, "/usr/bin/perch")
	requireGone(t, "/usr/bin/perch-tray")
	if got := perch.Read(); got != registry {
		t.Errorf("the registry became:\n%s", got)
	}
}

func TestGoInstallFromAFreshCloneHostsAServer(t *testing.T) {
	clone, bin := t.TempDir(), t.TempDir()
	run(t, "git", "clone", "file://"+rig.Root(), clone)
	t.Setenv("GOBIN", bin)
	run(t, "go", "-C", clone, "install", ".")
	rig.Check(t, os.RemoveAll(clone))
	hostServer(t, filepath.Join(bin, "perch"))
}

func requireGone(t *testing.T, path string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if _, err := os.Stat(path); !os.IsNotExist(err) {
			return &os.PathError{Op: "removing", Path: path, Err: os.ErrExist}
		}
		return nil
	})
}
