package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// On Linux even an orphan in a new session with no environment is found, if it
// was born after the stamp, which follows the start by a moment.
func init() {
	descendants = append(descendants, "orphan-bare")
	if len(os.Args) > 2 && os.Args[2] == "parent" {
		poll(10*time.Second, func() bool {
			var limit unix.Rlimit
			must(0, unix.Getrlimit(unix.RLIMIT_LOCKS, &limit))
			return mark(limit.Cur).String() == os.Getenv(markVariable)
		})
	}
}

func TestNothingOutlivesADaemonWhoseProgramWasRemoved(t *testing.T) {
	program := filepath.Join(t.TempDir(), "perch")
	must(0, exec.Command("cp", must(os.Executable()), program).Run())
	daemon, pids := startDaemon(t, program)
	must(0, os.Remove(program))
	must(0, daemon.Kill())
	wantGone(t, pids, 3*time.Second)
}
