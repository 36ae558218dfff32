// Package conformance tests Perch as a client of remote servers, with the
// official conformance suite playing the servers and their sign-in.
package conformance
