// Package channels tests the endpoint's channels and sessions on the wire.
package channels
