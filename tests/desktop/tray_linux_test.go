package desktop

import (
	"net"
	"testing"

	"perch/app/control"
	"perch/tests/internal/rig"
)

// running matches the label of a server that has started and listed its tools.
func running(name string) string { return "^" + name + " .*tools" }

func TestAClickOnTheTrayMenuDisablesAServer(t *testing.T) {
	memory := rig.Memory(t)
	perch := rig.Start(t, memory.Entry("memory", "# my own note"), rig.Conformance(t).Entry("go"))
	kept := perch.WaitRunning("go")
	pid := perch.WaitRunning("memory")["memory"]
	panel := newPanel(t)
	panel.launch(perch, "--hidden")

	if !panel.find(running("memory"), "^Enabled$").checked() {
		t.Error("a running server has no check mark")
	}
	panel.click(running("memory"), "^Enabled$")
	perch.WaitState("memory", control.Disabled)
	rig.WaitGone(t, pid)
	rig.RequireText(t, perch.Read(), "enabled = false", "# my own note")
	perch.RequireUndisturbed(kept)

	const disabled = "^memory .*(off|disabled)"
	if panel.find(disabled, "^Enabled$").checked() {
		t.Error("a disabled server has a check mark")
	}
	panel.click(disabled, "^Enabled$")
	panel.find(running("memory"))
	perch.Connect("/mcp", rig.Legacy).CallSample("memory__", memory)
}

func TestTheTrayStartsADaemonThatOutlivesIt(t *testing.T) {
	perch := rig.New(t, rig.Conformance(t).Entry("go"))
	panel := newPanel(t)
	tray := panel.launch(perch, "--hidden")
	kept := perch.WaitRunning("go")

	panel.find(running("go"))
	panel.click("^Quit and keep")
	if code := tray.Wait(); code != 0 {
		t.Errorf("the tray ended with status %d", code)
	}
	perch.RequireUndisturbed(kept)
}

func TestTheTrayShowsATakenPortAndABadFile(t *testing.T) {
	perch := rig.New(t, rig.Conformance(t).Entry("go"))
	other, err := net.Listen("tcp", perch.Listen)
	rig.Check(t, err)
	defer other.Close()
	perch.Serve()
	panel := newPanel(t)
	panel.launch(perch, "--hidden")

	_, port, _ := net.SplitHostPort(perch.Listen)
	panel.find(port)
	perch.Write("[servers.new]", `command = "unfinished`)
	panel.find(`(:|line )4\b`)
	panel.find(running("go"))
}
