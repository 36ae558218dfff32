// Package interop tests that any client reaches any server through Perch, with
// the official conformance suite and the official SDKs as peers.
package interop
