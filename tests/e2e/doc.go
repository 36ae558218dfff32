// Package e2e tests the built program as people use it: through its command
// line, its registry file and its endpoint, with real servers and clients.
package e2e
