// Package catalog is the screen that searches the published servers.
package catalog

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/screens/install"
	"perch/ui/internal/session"
)

const maxListed, causeCells = 500, 300

type page struct {
	screen.Context
	found *screen.Search     // nil until a search has answered
	stop  context.CancelFunc // ends the search that is under way

	text *look.Entry
	list *widget.List
	body *fyne.Container
}

// Screen shows an earlier search, if there is one. It reads the catalog only when the person asks.
func Screen(c screen.Context, earlier *screen.Search) fyne.CanvasObject {
	p := &page{Context: c, found: earlier, stop: func() {}, body: container.NewStack(), text: look.NewEntry(lang.L("A name or a subject, such as calendar"))}
	p.text.Search = true
	p.text.OnSubmitted = func(string) { p.searchTyped() }
	p.list = widget.NewList(
		func() int { return len(p.found.Results.Entries) },
		func() fyne.CanvasObject { return newRow() },
		func(i widget.ListItemID, item fyne.CanvasObject) { item.(*row).show(p.found.Results.Entries[i]) })
	p.list.OnSelected = p.open
	if earlier != nil {
		p.text.Text = earlier.Text
	}
	p.showFound()
	focus := func() { c.Window.Canvas().Focus(p.text) }
	c.Shell.OnKey(screen.Key(fyne.KeyF), focus)
	go c.OnUI(c, func() { // once the page is in the window
		focus()
		p.body.Refresh()
		if earlier != nil {
			p.list.ScrollToOffset(earlier.Offset)
		}
	})

	bundle := widget.NewButtonWithIcon(lang.L("Install a bundle…"), theme.FolderOpenIcon(), func() { install.PickBundle(c) })
	bar := look.Inset(4, look.Row(p.text, look.Primary(lang.L("Search"), p.searchTyped)))
	return look.Page(lang.L("Catalog"), nil, []fyne.CanvasObject{bundle}, look.Border(bar, nil, nil, nil, p.body))
}

func (p *page) open(i widget.ListItemID) {
	p.list.UnselectAll()
	p.found.Offset = p.list.GetScrollOffset()
	p.Shell.Go(screen.Place{Page: screen.InstallEntry, Entry: &p.found.Results.Entries[i], Search: p.found})
}

func (p *page) searchTyped() { p.search(strings.TrimSpace(p.text.Text), false) }

func (p *page) browse() {
	p.text.SetText("")
	p.search("", false)
}

func (p *page) search(text string, refresh bool) {
	p.stop()
	ctx, stop := context.WithCancel(p)
	p.stop = stop
	p.showBusy(ctx)
	session.Fetch(ctx, p.Session, func(ctx context.Context) (control.CatalogResults, error) {
		return p.Daemon.SearchCatalog(ctx, control.CatalogQuery{Text: text, Limit: maxListed, Refresh: refresh})
	}, func(results control.CatalogResults, err error) {
		stop()
		if err != nil {
			p.show(look.Empty(lang.L("The catalog could not be read"), look.Flow(screen.Cause(err), causeCells),
				look.Primary(lang.L("Try again"), func() { p.search(text, refresh) }),
				widget.NewButton(lang.L("Change its address"), p.Link(screen.Place{Page: screen.Settings}))))
			return
		}
		p.found = &screen.Search{Text: text, Results: results}
		p.showFound()
		p.list.ScrollToOffset(0)
	})
}

func (p *page) show(content fyne.CanvasObject) {
	p.body.Objects = []fyne.CanvasObject{content}
	p.body.Refresh() // wrapped text knows its height only once it has its width
	p.body.Refresh()
}

func (p *page) showBusy(ctx context.Context) {
	cancel := widget.NewButton(lang.L("Cancel"), func() { p.stop(); p.showFound() })
	p.show(look.Empty(lang.L("Reading the catalog…"), lang.L("The first search can take a while. Later ones use a copy on this computer."), p.Spinner(ctx), cancel))
}

func (p *page) showFound() {
	if p.found == nil {
		p.show(look.Empty(lang.L("Find a server"),
			lang.L("The catalog lists servers that people and companies have published. Perch contacts it only when you search or browse."),
			widget.NewButton(lang.L("Browse"), p.browse)))
		return
	}
	results := p.found.Results
	var middle, notice fyne.CanvasObject = p.list, nil
	switch {
	case len(results.Entries) > 0:
	case p.found.Text == "":
		middle = look.Empty(lang.L("The catalog lists no servers"), lang.L("Refresh it, or check its address in Settings."))
	default:
		middle = look.Empty(lang.L("No server matches"), lang.L("Try fewer or other words."), widget.NewButton(lang.L("Browse"), p.browse))
	}
	if results.Offline != "" {
		detail := look.Flow(results.Offline, causeCells) + "\n" + lang.L("Check that you are online, then choose Refresh.")
		notice = look.Inset(4, look.Notice(look.Warning, lang.L("The catalog cannot be reached, so this is an earlier copy"), detail))
	}
	refresh := widget.NewButtonWithIcon(lang.L("Refresh"), theme.ViewRefreshIcon(), func() { p.search(p.found.Text, true) })
	footer := container.NewVBox(widget.NewSeparator(), look.Row(look.Note(summary(results)), refresh))
	p.show(look.Border(notice, footer, nil, nil, middle))
}
