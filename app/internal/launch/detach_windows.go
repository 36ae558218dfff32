package launch

import (
	"errors"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startDetached starts a command outside the caller's job and console.
func startDetached(command func() *exec.Cmd) (*exec.Cmd, error) {
	start := func(flags uint32) (*exec.Cmd, error) {
		cmd := command()
		// Not DETACHED_PROCESS, under which each console program it starts opens a window.
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags | windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
		return cmd, cmd.Start()
	}
	cmd, err := start(windows.CREATE_BREAKAWAY_FROM_JOB)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return start(0) // the job lets nobody leave, so the daemon ends with it
	}
	return cmd, err
}
