package supervisor

import (
	"context"
	"fmt"
	"io"
	"strings"

	"perch/supervisor/internal/process"
	"perch/transport"
)

// LookupEnv reads a variable as ${env:NAME} does: from this process, or else from the login shell.
func LookupEnv(name string) (string, bool) { return process.LookupEnv(name) }

// FindRuntime finds a program as a server's command would, and asks it for its
// version. The path is empty if there is no such program.
func FindRuntime(ctx context.Context, name string) (path, version string, err error) {
	command := transport.Command{Path: name, Args: []string{"--version"}}
	if path, err = process.Find(ctx, command); is[*process.NotFoundError](err) {
		return "", "", nil
	} else if err != nil {
		return "", "", err
	}
	child, err := process.Launch(ctx, command)
	if err != nil {
		return path, "", err
	}
	defer child.Stderr.Close()
	defer child.Stdout.Close()
	defer child.Stop()
	defer context.AfterFunc(ctx, child.Stop)()
	output, _ := io.ReadAll(io.LimitReader(child.Stdout, 4096)) // the exit code tells of a failure
	if code, _ := child.Wait(); ctx.Err() != nil {
		return path, "", fmt.Errorf("%s --version did not finish", path)
	} else if code != 0 {
		return path, "", fmt.Errorf("%s --version exited with code %d", path, code)
	}
	version, _, _ = strings.Cut(string(output), "\n")
	return path, strings.TrimSpace(version), nil
}
