package launch

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"perch/app/internal/home"
	"perch/app/internal/programs"
)

const (
	stderrLimit = 1 << 20
	reasonLimit = 4 << 10
)

// spawn starts `perch serve`, and reports on the channel why it ended.
func spawn(h home.Home, env []string) (<-chan error, error) {
	program, err := programs.CLI()
	if err != nil {
		return nil, err
	}
	stderr, offset, err := openStderr(h)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()

	cmd, err := startDetached(func() *exec.Cmd {
		cmd := exec.Command(program, "serve")
		cmd.Env, cmd.Dir, cmd.Stderr = env, neutralFolder(h), stderr
		return cmd
	})
	if err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() {
		_ = cmd.Wait()
		exited <- explainExit(cmd.ProcessState, readFrom(stderr.Name(), offset))
	}()
	return exited, nil
}

// openStderr opens the file that takes the daemon's last words, and says where
// they will begin. A pipe would break when the caller exits.
func openStderr(h home.Home) (*os.File, int64, error) {
	path := filepath.Join(filepath.Dir(h.DaemonLog()), "daemon.stderr")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, 0, err
	}
	var offset int64
	if info, err := os.Stat(path); err == nil {
		offset = info.Size()
	}
	if offset > stderrLimit && os.Truncate(path, 0) == nil {
		offset = 0
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return file, offset, err
}

func readFrom(path string, offset int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, offset, reasonLimit))
	return strings.TrimSpace(string(text))
}

func explainExit(state *os.ProcessState, said string) error {
	switch {
	case strings.Contains(said, AlreadyRunning):
		return errHomeHeld
	case said == "":
		return fmt.Errorf("the daemon ended as it started (%s); run `perch serve` to see why", state)
	default:
		return fmt.Errorf("the daemon ended as it started: %s", strings.TrimPrefix(said, "perch: "))
	}
}

// neutralFolder is where the daemon runs, so that it holds no project or drive open.
func neutralFolder(h home.Home) string {
	if dir, err := os.UserHomeDir(); err == nil {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return h.State
}
