// Package trytool is the screen that calls one tool.
package trytool

import (
	"fyne.io/fyne/v2"

	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

// Screen lets a person call a tool.
func Screen(_ screen.Context, _, tool string) fyne.CanvasObject { return look.Line(tool) }
