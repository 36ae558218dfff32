package supervisor

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"perch/supervisor/internal/process"
	"perch/transport"
)

// MissingProgram names the command's program and says how to get it, if a server could not find it either.
func MissingProgram(ctx context.Context, command transport.Command) string {
	if _, err := process.Find(ctx, command); !is[*process.NotFoundError](err) {
		return ""
	}
	return fmt.Sprintf("%s is needed, and was not found. %s", command.Path, installAdvice(command.Path))
}

// RunProgram runs a program such as npm to its end, in the environment that servers get. It reports
// the lines of both its outputs, one at a time. Ending the context ends all that it started.
func RunProgram(ctx context.Context, command transport.Command, report func(line string)) error {
	child, err := process.Launch(ctx, command)
	if err != nil {
		return err
	}
	defer child.Stop()
	defer context.AfterFunc(ctx, child.Stop)()
	_ = child.Stdin.Close() // nobody is there to answer a question

	var readers sync.WaitGroup
	var turn sync.Mutex
	for _, output := range []io.ReadCloser{child.Stdout, child.Stderr} {
		readers.Go(func() {
			for lines := bufio.NewScanner(output); lines.Scan(); {
				turn.Lock()
				report(lines.Text())
				turn.Unlock()
			}
			_, _ = io.Copy(io.Discard, output) // after an overlong line, the program must not block
			_ = output.Close()
		})
	}
	code, signal := child.Wait()
	readers.Wait()
	switch name := filepath.Base(command.Path); {
	case ctx.Err() != nil:
		return ctx.Err()
	case signal != "":
		return fmt.Errorf("%s was ended by a signal (%s)", name, signal)
	case code != 0:
		return fmt.Errorf("%s exited with code %d", name, code)
	}
	return nil
}
