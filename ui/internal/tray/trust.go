package tray

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"perch/app/control"
	"perch/ui/internal/screen"
	"perch/ui/internal/signin"
)

// callsChanged announces the first call that waits. Those that queue behind it are no news.
func (t *Tray) callsChanged() {
	waits := t.calls.Count() > 0
	if waits && !t.announced {
		go t.desktop.SendNotification(fyne.NewNotification(countWaiting(1), lang.L("Allow or deny it in Perch.")))
	}
	t.announced = waits
	t.draw()
}

func countWaiting(count int) string {
	return lang.N("{{.Count}} calls wait for your approval", count, blanks{Count: count})
}

func (t *Tray) approvalItems() []*fyne.MenuItem {
	if t.calls.Count() == 0 {
		return nil
	}
	return []*fyne.MenuItem{item(countWaiting(t.calls.Count())+"…", t.calls.Raise)}
}

// trustItems are what a server waits for the person to do, and the way to sign out.
func (t *Tray) trustItems(server control.Server) (items []*fyne.MenuItem) {
	c := screen.Context{Context: t.life, Session: t.session, Window: t.window.Fyne(), Shell: t.window}
	if server.State == control.NeedsLogin {
		items = append(items, item(lang.L("Sign in")+"…", func() {
			t.endSignIn()
			t.Open()
			t.endSignIn = signin.Begin(c, server.Name)
		}))
	}
	if server.SignedIn {
		items = append(items, item(lang.L("Sign out"), func() { signin.End(c, server.Name) }))
	}
	if server.ChangedTools > 0 {
		items = append(items, item(lang.L("Review changed tools…"), t.opens(screen.Server, server.Name)))
	}
	return items
}
