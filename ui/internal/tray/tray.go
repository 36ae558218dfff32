// Package tray is Perch in the desktop's panel: the icon, its menu, the
// notifications, and what closing the window means.
package tray

import (
	"context"
	"errors"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"

	"perch/app/control"
	"perch/assets"
	"perch/ui/internal/approvals"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

var icons = map[health]fyne.Resource{
	well:           fyne.NewStaticResource("tray-well.png", assets.TrayWell),
	starting:       fyne.NewStaticResource("tray-starting.png", assets.TrayStarting),
	needsAttention: fyne.NewStaticResource("tray-attention.png", assets.TrayAttention),
	daemonDown:     fyne.NewStaticResource("tray-down.png", assets.TrayDown),
}

// Desktop is an app that can show a tray icon.
type Desktop interface {
	fyne.App
	SetSystemTrayMenu(*fyne.Menu)
	SetSystemTrayIcon(fyne.Resource)
}

// Window is the window that the tray opens.
type Window interface {
	screen.Shell
	Show()
	Fyne() fyne.Window
}

// Tray draws a session as an icon and its menu. Its methods belong to the UI thread.
type Tray struct {
	life    context.Context
	desktop Desktop
	session *session.Session
	window  Window

	// One menu for good: Fyne draws the first one again once the tray is ready.
	menu    *fyne.Menu
	icon    fyne.Resource
	failure string // why the last choice from the menu failed
	hosted  bool   // whether a panel shows the icon
	asking  bool   // whether the window asks how to quit

	calls     *approvals.Queue
	announced bool // whether the person has been told that a call waits
	endSignIn func()
}

// New shows the icon, and keeps it up to date until the context ends.
func New(life context.Context, desktop Desktop, s *session.Session, window Window) *Tray {
	t := &Tray{life: life, desktop: desktop, session: s, window: window, menu: fyne.NewMenu("Perch"), endSignIn: func() {}}
	t.calls = approvals.Watch(life, desktop, s, t.callsChanged)
	s.Observe(life, func(v session.View) {
		if v.Link != session.Connected {
			t.failure = ""
		}
		t.draw()
	})
	s.Observe(life, newNotifier(life, desktop, s).observe)
	window.Fyne().SetCloseIntercept(t.closeWindow)
	return t
}

// Open brings the window to the front.
func (t *Tray) Open() {
	t.window.Show()
	t.window.Fyne().RequestFocus()
}

func (t *Tray) opens(page screen.Page, server string) func() {
	return func() {
		t.Open()
		t.window.Go(screen.Place{Page: page, Server: server})
	}
}

// draw changes only what has to change, because a redraw closes an open menu.
func (t *Tray) draw() {
	health, summary := summarize(t.session.View())
	if t.calls.Count() > 0 {
		health = needsAttention
	}
	if items := t.items(summary); !slices.EqualFunc(items, t.menu.Items, looksSame) {
		t.menu.Items = items
		t.desktop.SetSystemTrayMenu(t.menu)
	}
	if icon := icons[health]; icon != t.icon {
		t.icon = icon
		t.desktop.SetSystemTrayIcon(icon)
	}
}

func looksSame(a, b *fyne.MenuItem) bool {
	if a.Label != b.Label || a.Checked != b.Checked || a.Disabled != b.Disabled {
		return false
	}
	if a.ChildMenu == nil || b.ChildMenu == nil {
		return a.ChildMenu == b.ChildMenu
	}
	return slices.EqualFunc(a.ChildMenu.Items, b.ChildMenu.Items, looksSame)
}

// act does work in the background. If it fails, the menu shows the heading and the cause.
func (t *Tray) act(heading string, work func(context.Context) error) {
	t.session.Act(work, func(err error) {
		t.failure = ""
		if err != nil {
			t.failure = heading + "\n" + err.Error()
		}
		t.draw()
	})
}

func (t *Tray) setEnabled(server string, enabled bool) {
	t.act(lang.L("Could not switch {{.Name}} on or off", blanks{Name: server}), func(ctx context.Context) error {
		return t.session.Daemon.SetEnabled(ctx, server, enabled)
	})
}

func (t *Tray) restart(server string) {
	t.act(lang.L("Could not restart {{.Name}}", blanks{Name: server}), func(ctx context.Context) error {
		return t.session.Daemon.Restart(ctx, server)
	})
}

func (t *Tray) copyEndpoint() { t.desktop.Clipboard().SetContent(t.session.View().Status.Endpoint) }

func (t *Tray) stopAndQuit() {
	t.session.Act(t.session.Daemon.Stop, func(err error) {
		if err == nil || errors.Is(err, control.ErrNotRunning) {
			t.desktop.Quit()
			return
		}
		t.Open()
		t.window.Fail(lang.L("Could not stop the servers"), err)
	})
}
