// Package server is the screen of one server.
package server

import (
	"fyne.io/fyne/v2"

	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

// Screen shows a server, with its log in front if showLog.
func Screen(_ screen.Context, name string, _ bool) fyne.CanvasObject { return look.Line(name) }
