// Package form is the screen that adds, edits and duplicates a server.
package form

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"perch/ui/internal/screen"
)

// Add is the form for a new server.
func Add(screen.Context) fyne.CanvasObject { return container.NewStack() }

// Edit is the form for a server that exists.
func Edit(screen.Context, string) fyne.CanvasObject { return container.NewStack() }

// Duplicate is the form for a new server that starts as a copy.
func Duplicate(screen.Context, string) fyne.CanvasObject { return container.NewStack() }

// Remove removes a server.
func Remove(screen.Context, string) {}
