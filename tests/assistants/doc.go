// Package assistants tests `perch connect` on config files as people have them,
// and with the assistants' own programs.
package assistants
