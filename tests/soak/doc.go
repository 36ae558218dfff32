// Package soak drives the real program with many clients and servers while it
// injects faults. `make soak` is the full run, and `go test` a short one. It
// reads /proc, so it runs on Linux.
//
// The seed fixes the calls and the faults, but not how they interleave.
package soak
