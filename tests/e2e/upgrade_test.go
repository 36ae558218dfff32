//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"perch/tests/internal/rig"
)

// buildVersion makes the headless program as it would be with that version in its manifest.
func buildVersion(t *testing.T, version, path string) {
	dir, manifest := t.TempDir(), filepath.Join(rig.Root(), "FyneApp.toml")
	text, err := os.ReadFile(manifest)
	rig.Check(t, err)
	changed, overlay := filepath.Join(dir, "FyneApp.toml"), filepath.Join(dir, "overlay.json")
	rig.Replace(t, changed, regexp.MustCompile(`Version = ".*"`).ReplaceAllString(string(text), `Version = "`+version+`"`))
	text, err = json.Marshal(map[string]map[string]string{"Replace": {manifest: changed}})
	rig.Check(t, err)
	rig.Replace(t, overlay, string(text))
	build := exec.Command("go", "build", "-tags", "headless", "-overlay", overlay, "-o", path, ".")
	build.Dir = rig.Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestSessionsOutliveAnUpgrade(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "perch")
	buildVersion(t, "0.9.0", program)
	buildVersion(t, "0.10.0", program+".new")
	perch := rig.New(t, rig.Conformance(t).Entry("go"))
	perch.Program = program

	bridge := startStdio(t, perch.Command("stdio"))
	bridge.initialize("{}")
	session := rig.OpenSession(t, perch.URL("/mcp"), rig.Bearer(perch.Token()))
	id := 1
	requireWorking := func(version string) {
		t.Helper()
		const call, text = `{"name":"go__test_simple_text"}`, "result.content.0.text"
		id++
		rig.RequireText(t, bridge.request(id, "tools/call", call).Get(text).Str, "simple text")
		reply := rig.Post(t, perch.URL("/mcp"), `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":`+call+`}`, session...)
		rig.RequireText(t, reply.Get(text).Str, "simple text")
		if got := perch.Status().Version; got != version {
			t.Fatalf("the daemon is version %s, want %s", got, version)
		}
	}
	requireWorking("0.9.0")

	rig.Check(t, os.Rename(program, program+".old"))
	rig.Check(t, os.Rename(program+".new", program))
	requireWorking("0.9.0")
	status := perch.Try("status", "--json")
	rig.RequireText(t, status.Stderr, "0.9.0", "0.10.0", "`perch restart --daemon`")
	if strings.Count(status.Stderr, "\n") != 1 || !json.Valid([]byte(status.Stdout)) || status.Code != 0 {
		t.Errorf("status gave %+v", status)
	}
	if said := perch.Try("stdio").Output(); said != "" {
		t.Errorf("a new bridge said %q", said)
	}

	rig.RequireText(t, perch.Run("restart", "--daemon"), "0.10.0")
	requireWorking("0.10.0")
	if said := perch.Try("status").Stderr; said != "" {
		t.Errorf("after the restart, status said %q", said)
	}

	// The old bridge, whose own file has been renamed, brings back the new version.
	killDaemon(t, perch)
	bridge.request(100, "tools/list", "{}")
	requireWorking("0.10.0")
}

func TestRestartTakesAServerOrTheDaemon(t *testing.T) {
	t.Parallel()
	perch := rig.New(t)
	for _, args := range [][]string{{"restart"}, {"restart", "files", "--daemon"}} {
		if result := perch.Try(args...); result.Code != 2 {
			t.Errorf("perch %q gave %+v", args, result)
		}
	}
}

func TestTheHeadlessProgramOpensTheTrayBesideIt(t *testing.T) {
	perch, dir := rig.New(t), t.TempDir()
	rig.Check(t, exec.Command("cp", perch.Program, filepath.Join(dir, "perch")).Run())
	perch.Program = filepath.Join(dir, "perch")
	rig.RequireText(t, perch.Try().Stderr, "perch-tray is not beside it", "perch serve")

	rig.Check(t, os.WriteFile(filepath.Join(dir, "perch-tray"), []byte("#!/bin/sh\necho tray \"$@\"\n"), 0o700))
	rig.RequireText(t, perch.Run("--hidden"), "tray --hidden")
}
