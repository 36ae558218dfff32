package desktop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"perch/tests/internal/rig"
)

func TestTheHeadlessProgramOpensTheTrayAndRunsTheDaemon(t *testing.T) {
	perch, dir := rig.New(t, rig.Conformance(t).Entry("go")), t.TempDir()
	headless := filepath.Join(dir, "perch")
	rig.Check(t, exec.Command("cp", perch.Program, headless).Run())
	rig.Check(t, exec.Command("cp", rig.TrayProgram(t), filepath.Join(dir, "perch-tray")).Run())
	panel := newPanel(t)
	cmd := panel.perch(perch, "--hidden")
	cmd.Path, cmd.Args[0] = headless, headless
	panel.awaitIcon(rig.Background(t, cmd))
	panel.find(running("go"))

	daemon, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", perch.Status().PID))
	rig.Check(t, err)
	if daemon != headless {
		t.Errorf("the daemon is %s, want %s", daemon, headless)
	}
}
