// Package signin tests OAuth through the real daemon, against an authorization server on loopback.
package signin
