// Package secrets tests the secret store through the perch program, with a file and with a real keychain.
package secrets
