package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// On Linux even an orphan in a new session with no environment is found.
func init() { descendants = append(descendants, "orphan-bare") }

func TestNothingOutlivesADaemonWhoseProgramWasRemoved(t *testing.T) {
	program := filepath.Join(t.TempDir(), "perch")
	must(0, exec.Command("cp", must(os.Executable()), program).Run())
	daemon, pids := startDaemon(t, program)
	must(0, os.Remove(program))
	must(0, daemon.Kill())
	wantGone(t, pids, 3*time.Second)
}
