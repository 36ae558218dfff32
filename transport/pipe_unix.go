//go:build unix

package transport

import (
	"io"
	"os"
	"syscall"
	"time"
)

// eagerWriter returns a function that writes as much as a pipe takes without waiting,
// or nil for a writer that could block.
func eagerWriter(w io.Writer) func([]byte) int {
	pipe, ok := w.(*os.File)
	if !ok || pipe.SetWriteDeadline(time.Time{}) != nil { // only a file that never blocks has deadlines
		return nil
	}
	raw, err := pipe.SyscallConn()
	if err != nil {
		return nil
	}
	return func(data []byte) (n int) {
		// Any error comes again when the rest is written.
		_ = raw.Write(func(fd uintptr) bool {
			n, _ = syscall.Write(int(fd), data)
			return true
		})
		return max(n, 0)
	}
}
