package ui

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"perch/app/control"
	"perch/assets"
)

var trayIcons = map[health]fyne.Resource{
	well:           fyne.NewStaticResource("tray-well.png", assets.TrayWell),
	starting:       fyne.NewStaticResource("tray-starting.png", assets.TrayStarting),
	needsAttention: fyne.NewStaticResource("tray-attention.png", assets.TrayAttention),
	daemonDown:     fyne.NewStaticResource("tray-down.png", assets.TrayDown),
}

// panel is the part of the desktop that shows a tray icon.
type panel interface {
	SetSystemTrayMenu(*fyne.Menu)
	SetSystemTrayIcon(fyne.Resource)
}

// tray draws a view as an icon and its menu.
type tray struct {
	app     fyne.App
	panel   panel
	session *session

	// One menu for good: Fyne draws the first one again once the tray is ready.
	menu *fyne.Menu
	icon fyne.Resource
	view view
}

func newTray(app fyne.App, panel panel, session *session) *tray {
	return &tray{app: app, panel: panel, session: session, menu: fyne.NewMenu("Perch")}
}

// show redraws only what has changed, because a redraw closes an open menu.
func (t *tray) show(v view) {
	t.view = v
	health, summary := summarize(v)
	if items := t.items(summary); !slices.EqualFunc(items, t.menu.Items, looksSame) {
		t.menu.Items = items
		t.panel.SetSystemTrayMenu(t.menu)
	}
	if icon := trayIcons[health]; icon != t.icon {
		t.icon = icon
		t.panel.SetSystemTrayIcon(icon)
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

func (t *tray) copyEndpoint() { t.app.Clipboard().SetContent(t.view.status.Endpoint) }

func (t *tray) openRegistry() {
	t.session.act("open the registry", func(context.Context) error {
		path := "/" + strings.TrimPrefix(filepath.ToSlash(t.session.host.Registry()), "/")
		return t.app.OpenURL(&url.URL{Scheme: "file", Path: path})
	}, nil)
}

func (t *tray) stopAndQuit() {
	t.session.act("stop the servers", t.session.daemon.Stop, func(err error) {
		if err == nil || errors.Is(err, control.ErrNotRunning) {
			t.app.Quit()
		}
	})
}
