package supervision

import (
	"testing"

	"golang.org/x/sys/unix"

	"perch/tests/internal/rig"
)

func TestADiskThatTakesNoMoreBytesStopsNothing(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t)
	token := perch.Token()
	// The kernel now refuses the daemon's every write to a file. Filling a real disk would need root.
	var limit unix.Rlimit
	rig.Check(t, unix.Prlimit(perch.Daemon.PID(), unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = 0
	rig.Check(t, unix.Prlimit(perch.Daemon.PID(), unix.RLIMIT_FSIZE, &limit, nil))

	perch.Write(newChild(t).entry("s"))
	pid := perch.WaitRunning("s")["s"]
	for _, era := range rig.Eras {
		client := rig.Connect(t, rig.Transport(perch.URL("/mcp"), token), era, nil)
		equal(t, "pid", begin(t, client, "s__noise", nil).pid(), pid)
	}
	perch.Run("restart", "s")
	rig.RequireText(t, perch.Run("logs", "s"), "could not cache")
}
