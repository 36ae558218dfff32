// Package importer turns other apps' config files, and pasted text, into servers.
package importer

import (
	"errors"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/registry"
)

// Plan says what an import would add.
func Plan(places assistants.Places, reg *registry.Registry, from control.Import) (control.ImportPlan, error) {
	return control.ImportPlan{}, errors.ErrUnsupported
}

// Run plans an import and makes it.
func Run(places assistants.Places, registryPath string, from control.Import) (control.ImportPlan, error) {
	return control.ImportPlan{}, errors.ErrUnsupported
}

// Hosted maps a file's entries to the servers that the registry has for them.
func Hosted(places assistants.Places, reg *registry.Registry, app assistants.App, file string) (map[string]string, error) {
	return nil, errors.ErrUnsupported
}

// IsPerch reports whether an entry leads to Perch itself.
func IsPerch(command string, args []string, url string, reg *registry.Registry) bool { return false }
