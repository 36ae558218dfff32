// Package window is the app's one window.
package window

import (
	"context"

	"fyne.io/fyne/v2"

	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

type Window struct {
	screen.Shell
	window fyne.Window
}

func New(ctx context.Context, app fyne.App, s *session.Session) *Window {
	return &Window{window: app.NewWindow("Perch")}
}
func (w *Window) Show()             { w.window.Show() }
func (w *Window) Fyne() fyne.Window { return w.window }
