package process

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// Unread returns how many bytes wait in a child's standard input, where the system tells.
func Unread(stdin io.Writer) (count int, known bool) {
	pipe, ok := stdin.(syscall.Conn)
	if !ok {
		return 0, false
	}
	raw, err := pipe.SyscallConn()
	if err != nil {
		return 0, false
	}
	_ = raw.Control(func(fd uintptr) { // a closed pipe leaves it unknown
		count, err = unix.IoctlGetInt(int(fd), unix.TIOCINQ)
		known = err == nil
	})
	return count, known
}
