package screen

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"perch/app/control"
)

const pollInterval = 3 * time.Second

// Key is the shortcut of a key with Ctrl or, on macOS, Command.
func Key(name fyne.KeyName) fyne.Shortcut {
	return &desktop.CustomShortcut{KeyName: name, Modifier: fyne.KeyModifierShortcutDefault}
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
