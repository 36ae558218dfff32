package ui

import (
	"slices"

	"fyne.io/fyne/v2"

	"perch/app/control"
)

// items lays out the tray's menu, with a line between its groups.
func (t *tray) items(summary string) []*fyne.MenuItem {
	status := t.view.status
	items := slices.Concat(note(summary), note(status.EndpointError))
	for _, group := range [][]*fyne.MenuItem{
		note(status.RegistryError), note(t.view.failure), t.serverItems(), t.toolItems(), t.quitItems(),
	} {
		if len(group) > 0 {
			items = append(append(items, fyne.NewMenuItemSeparator()), group...)
		}
	}
	return items
}

func (t *tray) serverItems() []*fyne.MenuItem {
	status := t.view.status
	switch {
	case t.view.link == down:
		return []*fyne.MenuItem{item("Start Perch", t.session.startDaemon)}
	case t.view.link == connected && len(status.Servers) == 0 && status.RegistryError == "":
		return note("Add one in the registry, or with “perch add”")
	}
	var items []*fyne.MenuItem
	for _, server := range status.Servers {
		items = append(items, t.serverItem(server))
	}
	return items
}

func (t *tray) serverItem(server control.Server) *fyne.MenuItem {
	enabled := server.State != control.Disabled
	toggle := item("Enabled", func() { t.session.setEnabled(server.Name, !enabled) })
	toggle.Checked = enabled
	restart := item("Restart", func() { t.session.restart(server.Name) })
	restart.Disabled = !enabled

	items := []*fyne.MenuItem{toggle, restart}
	if problem := slices.Concat(note(server.Error), note(server.NextStep)); len(problem) > 0 {
		items = append(append(items, fyne.NewMenuItemSeparator()), problem...)
	}
	parent := item(server.Name+" — "+describe(server), nil)
	parent.Disabled, parent.ChildMenu = false, fyne.NewMenu("", items...)
	return parent
}

func (t *tray) toolItems() []*fyne.MenuItem {
	copyEndpoint := item("Copy endpoint", t.copyEndpoint)
	copyEndpoint.Disabled = t.view.status.Endpoint == "" || t.view.status.EndpointError != ""
	return []*fyne.MenuItem{copyEndpoint, item("Open registry", t.openRegistry)}
}

func (t *tray) quitItems() []*fyne.MenuItem {
	items := []*fyne.MenuItem{item("Quit", t.app.Quit)}
	if t.view.link == connected {
		items = []*fyne.MenuItem{
			item("Quit and keep servers running", t.app.Quit),
			item("Quit and stop servers", t.stopAndQuit),
		}
	}
	items[len(items)-1].IsQuit = true // or Fyne adds a Quit of its own
	return items
}
