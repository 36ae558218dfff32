package screen

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"perch/app/control"
	"perch/ui/internal/session"
)

const pollInterval = 3 * time.Second

// Key is the shortcut of a key with Ctrl or, on macOS, Command.
func Key(name fyne.KeyName) fyne.Shortcut {
	return &desktop.CustomShortcut{KeyName: name, Modifier: fyne.KeyModifierShortcutDefault}
}

// Follow reports what work gives: now, and whenever the registry, the tools or the daemon
// have changed. The function that it returns asks again. A late answer is dropped.
func Follow[T any](c Context, work func(context.Context) (T, error), show func(T, error)) (again func()) {
	asked, shown := 0, 0
	again = func() {
		asked++
		request := asked
		session.Fetch(c, c.Session, work, func(value T, err error) {
			if request > shown {
				shown = request
				show(value, err)
			}
		})
	}
	var last control.Status
	c.Observe(c, func(view session.View) {
		if view.Link == session.Connected && (view.Status.PID != last.PID || view.Status.Revision != last.Revision) {
			again()
		}
		last = view.Status
	})
	return again
}

// Repeat runs a function on the UI thread every few seconds, until the screen ends.
func (c Context) Repeat(run func()) {
	time.AfterFunc(pollInterval, func() { c.OnUI(c, func() { run(); c.Repeat(run) }) })
}

// PollStatus reports the status with its memory figures, now and every few seconds, until the screen ends.
func (c Context) PollStatus(show func(control.Status)) {
	go func() {
		for {
			if status, err := c.Daemon.Status(c); err == nil { // the window says so when the daemon is away
				c.OnUI(c, func() { show(status) })
			}
			select {
			case <-c.Done():
				return
			case <-time.After(pollInterval):
			}
		}
	}()
}
