// Package servers is the screen that lists every server.
package servers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

type overview struct {
	screen.Context
	view   session.View
	shown  []control.Server
	memory map[string]uint64
	wanted map[string]bool // switches that the daemon has not answered for yet

	search  *look.Entry
	summary *widget.Label
	list    *widget.List
	listing *fyne.Container
	blank   *fyne.Container // in place of the list
	reason  absence
}

// Screen lists the servers, those that need attention first.
func Screen(c screen.Context) fyne.CanvasObject {
	o := newOverview(c)
	c.Observe(c, o.show)
	c.PollStatus(o.showMemory)
	c.Shell.OnKey(screen.Key(fyne.KeyF), func() { c.Window.Canvas().Focus(o.search) })
	return o.page()
}

func newOverview(c screen.Context) *overview {
	o := &overview{Context: c, wanted: map[string]bool{}, blank: container.NewStack(), summary: look.Muted(widget.NewLabel(""))}
	o.search = look.NewEntry(lang.L("Search servers"))
	o.search.Search = true
	o.search.OnChanged = func(string) { o.show(o.view); o.list.ScrollToTop() }
	o.search.OnSubmitted = func(string) { o.open(0) }
	o.list = widget.NewList(
		func() int { return len(o.shown) },
		func() fyne.CanvasObject { return newRow(o.setEnabled) },
		func(i widget.ListItemID, item fyne.CanvasObject) {
			server := o.shown[i]
			on, pending := o.wanted[server.Name]
			if !pending {
				on = server.State != control.Disabled
			}
			item.(*row).show(server, o.memory[server.Name], on)
		})
	o.list.OnSelected = func(i widget.ListItemID) { o.list.UnselectAll(); o.open(i) }
	o.listing = look.Border(look.Inset(4, container.NewBorder(nil, nil, nil, o.summary, o.search)), nil, nil, nil, o.list)
	return o
}

func (o *overview) page() fyne.CanvasObject {
	return look.Page(lang.L("Servers"), nil, []fyne.CanvasObject{o.addButton(lang.L("Add server"))}, container.NewStack(o.listing, o.blank))
}

func (o *overview) addButton(label string) fyne.CanvasObject {
	return &widget.Button{Text: label, Icon: theme.ContentAddIcon(), Importance: widget.HighImportance, OnTapped: func() {
		o.Shell.Go(screen.Place{Page: screen.AddServer})
	}}
}

func (o *overview) open(i int) {
	if i < len(o.shown) {
		o.Shell.Go(screen.Place{Page: screen.Server, Server: o.shown[i].Name})
	}
}

func (o *overview) show(view session.View) {
	o.view, o.shown = view, arrange(view.Status.Servers, o.search.Text)
	running, on := 0, 0
	for _, server := range view.Status.Servers {
		if server.State == control.Running {
			running++
		}
		if server.State != control.Disabled {
			on++
		}
	}
	look.SetText(o.summary, lang.L("{{.Running}} of {{.All}} running", map[string]int{"Running": running, "All": on}))
	o.explainAbsence()
	o.list.Refresh()
}

func (o *overview) showMemory(status control.Status) {
	o.memory = make(map[string]uint64, len(status.Servers))
	for _, server := range status.Servers {
		o.memory[server.Name] = server.MemoryBytes
	}
	o.list.Refresh()
}

func (o *overview) setEnabled(name string, on bool) {
	o.wanted[name] = on
	o.Act(func(ctx context.Context) error { return o.Daemon.SetEnabled(ctx, name, on) }, func(err error) {
		if o.wanted[name] == on {
			delete(o.wanted, name)
		}
		if err != nil {
			o.list.Refresh()
			o.Shell.Fail(lang.L("The server could not be switched"), err)
		}
	})
}

// arrange returns the servers that match a search: the troubled, and then the others, each by name.
func arrange(all []control.Server, search string) []control.Server {
	search = strings.ToLower(strings.TrimSpace(search))
	found := slices.DeleteFunc(slices.Clone(all), func(s control.Server) bool {
		return !strings.Contains(strings.ToLower(s.Name), search)
	})
	rank := func(s control.Server) int {
		if needsAttention(s) {
			return 0
		}
		return 1
	}
	slices.SortFunc(found, func(a, b control.Server) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	return found
}

func needsAttention(s control.Server) bool {
	return s.State == control.Failed || s.State == control.NeedsLogin || s.State == control.Retrying
}
