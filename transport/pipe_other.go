//go:build !unix

package transport

import "io"

// eagerWriter returns nil, since any write to a pipe may block here.
func eagerWriter(io.Writer) func([]byte) int { return nil }
