//go:build unix

package supervision

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/app/control"
	"perch/tests/internal/rig"
)

func TestAReloadLetsCallsFinishAndNeverRunsTwoCopies(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(*rig.Perch, child) (newName string){
		"edit": func(p *rig.Perch, c child) string {
			p.Write(c.entry("s", `env = { A = "1" }`))
			p.WaitState("s", control.Starting)
			return "s"
		},
		"rename": func(p *rig.Perch, c child) string {
			p.Write(c.entry("renamed"))
			p.WaitRemoved("s")
			return "renamed"
		},
		"remove then add": func(p *rig.Perch, c child) string {
			p.Write()
			p.WaitRemoved("s")
			p.Write(c.entry("s"))
			p.WaitState("s", control.Starting)
			return "s"
		},
		"disable then enable": func(p *rig.Perch, _ child) string {
			p.Run("disable", "s")
			p.WaitState("s", control.Disabled)
			p.Run("enable", "s")
			p.WaitState("s", control.Starting)
			return "s"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newChild(t)
			perch := rig.Start(t, c.entry("s"))
			old := perch.WaitRunning("s")["s"]
			client := perch.Connect("/mcp", rig.Legacy)
			inFlight := begin(t, client, "s__wait", rig.Args{"while": "working"})
			c.await("working")
			next := begin(t, client, edit(perch, c)+"__pid", nil)
			time.Sleep(500 * time.Millisecond)
			equal(t, "starts during the call", c.starts(), 1)
			c.clear("working")
			equal(t, "pid of the call in flight", inFlight.pid(), old)
			equal(t, "the next call met the old process", next.pid() == old, false)
			equal(t, "starts", c.starts(), 2)
		})
	}
}

func TestWatchRestartsAChildWhenItsFilesChange(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	write := func(path string) {
		path = filepath.Join(project, path)
		rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		rig.Check(t, os.WriteFile(path, []byte(time.Now().String()), 0o600))
	}
	write("src/main.ts")
	write("out/dist/index.js")
	write("dotfiles/settings")
	rig.Check(t, os.Symlink("dotfiles/settings", filepath.Join(project, "settings")))
	perch := rig.Start(t, newChild(t).entry("s", fmt.Sprintf("cwd = %q", project),
		fmt.Sprintf(`watch = ["%s/src", "%[1]s/out/dist/index.js", "%[1]s/settings"]`, project)))
	pids := perch.WaitRunning("s")
	until(t, "the watch", func() bool { return strings.Contains(perch.Run("logs", "s"), "watching") })

	write("src/.main.ts.swp")
	write("src/node_modules/left-pad.js")
	write("out/dist/other.js")
	time.Sleep(600 * time.Millisecond)
	perch.RequireUndisturbed(pids)

	pid := pids["s"]
	for _, step := range []struct {
		name   string
		change func()
	}{
		{"a write", func() { write("src/main.ts") }},
		{"a new folder", func() { write("src/lib/a.ts") }},
		{"a write in that folder", func() { write("src/lib/a.ts") }},
		{"a save by renaming", func() { rig.Replace(t, filepath.Join(project, "out/dist/index.js"), "new") }},
		{"cleaning", func() { rig.Check(t, os.RemoveAll(filepath.Join(project, "out"))) }},
		{"a build after cleaning", func() { write("out/dist/index.js") }},
		{"another build", func() { write("out/dist/index.js") }},
		{"a write behind a link", func() { write("settings") }},
	} {
		step.change()
		pid = perch.WaitServer("s", "to restart after "+step.name, func(s control.Server) bool {
			return s.State == control.Running && s.PID != pid
		}).PID
	}
}

func TestUnusableFoldersForLogsAndListsStopNothing(t *testing.T) {
	t.Parallel()
	perch := rig.New(t, newChild(t).entry("s"))
	// A file in a folder's place refuses even root.
	rig.Replace(t, filepath.Join(perch.Home, "logs"), "")
	rig.Replace(t, filepath.Join(perch.Home, "cache"), "")
	perch.Serve()
	pid := perch.WaitRunning("s")["s"]
	equal(t, "pid", begin(t, perch.Connect("/mcp", rig.Legacy), "s__noise", nil).pid(), pid)
	perch.Run("restart", "s")
	rig.RequireText(t, perch.Run("logs", "s"), "could not cache")
}
