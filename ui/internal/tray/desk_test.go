package tray

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"perch/ui/internal/language"
	"perch/ui/internal/uitest"
)

// desk is a tray on a real daemon, with stand-ins for the panel and the window.
type desk struct {
	*uitest.App
	t       *testing.T
	tray    *Tray
	desktop *fakeDesktop
	window  *fakeWindow
}

type fakeDesktop struct {
	fyne.App
	menu         *fyne.Menu
	icon         fyne.Resource
	notes        chan *fyne.Notification
	draws, quits int
}

func (d *fakeDesktop) SetSystemTrayMenu(menu *fyne.Menu)     { d.menu = menu; d.draws++ }
func (d *fakeDesktop) SetSystemTrayIcon(icon fyne.Resource)  { d.icon = icon }
func (d *fakeDesktop) SendNotification(n *fyne.Notification) { d.notes <- n }
func (d *fakeDesktop) Quit()                                 { d.quits++ }

type fakeWindow struct {
	*uitest.Shell
	window fyne.Window
	shown  int
}

func (w *fakeWindow) Show()             { w.shown++ }
func (w *fakeWindow) Fyne() fyne.Window { return w.window }

func start(t *testing.T, parts ...string) *desk {
	t.Setenv("LANGUAGE", "en")
	d := &desk{App: uitest.Start(t, parts...), t: t}
	language.Load(fyne.CurrentApp())
	d.desktop = &fakeDesktop{App: fyne.CurrentApp(), notes: make(chan *fyne.Notification, 16)}
	d.window = &fakeWindow{Shell: d.Shell, window: d.Window}
	d.tray = New(t.Context(), d.desktop, d.Session, d.window)
	return d
}

// find waits for an item, given a part of the label at each level of the menu.
func (d *desk) find(path ...string) (found *fyne.MenuItem) {
	d.t.Helper()
	d.Wait("the item "+strings.Join(path, " > "), func() bool {
		found = &fyne.MenuItem{ChildMenu: d.desktop.menu}
		for _, part := range path {
			items := found.ChildMenu.Items
			i := slices.IndexFunc(items, func(item *fyne.MenuItem) bool { return strings.Contains(item.Label, part) })
			if i < 0 {
				return false
			}
			found = items[i]
		}
		return true
	})
	return found
}

func (d *desk) click(path ...string) {
	d.t.Helper()
	item := d.find(path...)
	if item.Disabled {
		d.t.Fatalf("%q is greyed", path)
	}
	item.Action()
}

func (d *desk) waitSummary(health health, summary string) {
	d.t.Helper()
	d.Wait(summary, func() bool { return d.desktop.menu.Items[0].Label == summary && d.desktop.icon == icons[health] })
}

func labels(items []*fyne.MenuItem) (all []string) {
	for _, item := range items {
		all = append(all, item.Label)
	}
	return all
}
