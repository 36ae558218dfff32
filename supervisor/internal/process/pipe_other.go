//go:build !linux

package process

import "io"

// Unread returns how many bytes wait in a child's standard input, where the system tells.
func Unread(io.Writer) (count int, known bool) { return 0, false }
