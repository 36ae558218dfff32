// Package service hands the daemon to the system's service manager.
package service

import (
	"context"
	"errors"

	"perch/app/internal/home"
)

// Installed reports whether a service runs the daemon of h.
func Installed(home.Home) bool { return false }

// Install sets up the person's own service and starts it.
func Install(context.Context, home.Home) error { return errors.ErrUnsupported }

// Uninstall stops and removes the person's own service.
func Uninstall(context.Context, home.Home) error { return errors.ErrUnsupported }

// TrayAtLogin reports whether the tray opens at login.
func TrayAtLogin(home.Home) bool { return false }

// SetTrayAtLogin says whether the tray opens at login.
func SetTrayAtLogin(home.Home, bool) error { return errors.ErrUnsupported }
