package registry

import (
	"context"
	"errors"

	"perch/transport"
)

type Sources struct {
	Env       func(name string) (string, bool)
	Secret    func(name string) (string, error)
	Home, Dir string
}
type UnsetError struct{ Key, Name string }
type Change func()

var ErrChanged = errors.New("changed")
var errPending = errors.ErrUnsupported

func (e *UnsetError) Error() string       { return e.Name }
func (s Server) Validate() error          { return errPending }
func (s Server) ToolDisabled(string) bool { return false }
func (s Server) SameLaunch(Server) bool   { return false }
func (s Server) TransportConfig(Sources) (transport.Config, error) {
	return transport.Config{}, errPending
}
func (s Server) WatchPaths(Sources) ([]string, error) { return nil, errPending }
func ValidateName(string) error                       { return errPending }
func Load(string) (*Registry, error)                  { return nil, errPending }
func Parse(string, []byte) (*Registry, error)         { return nil, errPending }
func Create(string) (bool, error)                     { return false, errPending }
func Edit(string, ...Change) (*Registry, error)       { return nil, errPending }
func Add(Server) Change                               { return nil }
func Remove(string) Change                            { return nil }
func SetEnabled(string, bool) Change                  { return nil }
func Update(_, _ Server) Change                       { return nil }
func SetEndpoint(Endpoint) Change                     { return nil }
func Watch(context.Context, string, func()) error     { return errPending }
