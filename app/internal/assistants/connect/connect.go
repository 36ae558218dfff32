// Package connect writes Perch into assistants' config files, and takes it out again.
package connect

import (
	"errors"

	"perch/app/control"
	"perch/app/internal/assistants"
	"perch/app/internal/home"
)

// Connector connects the apps of one person to one Perch.
type Connector struct {
	Home      home.Home
	Places    assistants.Places
	Endpoint  string
	ToolCount func(profile string) int
}

func (c Connector) Connect(control.Connection) (control.Outcome, error) {
	return control.Outcome{}, errors.ErrUnsupported
}
func (c Connector) Disconnect(string) (control.Outcome, error) {
	return control.Outcome{}, errors.ErrUnsupported
}
func (c Connector) List() ([]control.Assistant, error) { return nil, errors.ErrUnsupported }
func (c Connector) Refresh() (bool, error)             { return false, nil }
