package servers

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/assets"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/screens/importing"
	"perch/ui/internal/session"
)

// absence is why the list has no rows.
type absence int

const (
	none absence = iota
	connecting
	daemonAway
	unreadable
	firstRun
	noMatch
)

func (o *overview) absence() absence {
	switch {
	case len(o.shown) > 0:
		return none
	case o.view.Link == session.Connecting:
		return connecting
	case o.view.Link == session.Down:
		return daemonAway
	case len(o.view.Status.Servers) > 0:
		return noMatch
	case o.view.Status.RegistryError != "":
		return unreadable
	default:
		return firstRun
	}
}

func (o *overview) explainAbsence() {
	reason := o.absence()
	if reason == o.reason {
		return
	}
	o.reason = reason
	o.blank.RemoveAll()
	switch reason {
	case none:
	case connecting:
		o.blank.Add(look.Empty(lang.L("Starting Perch…"), ""))
	case daemonAway:
		o.blank.Add(look.Empty(lang.L("Nothing to show"), lang.L("Your servers appear here as soon as Perch runs.")))
	case unreadable:
		o.blank.Add(look.Empty(lang.L("Nothing to show"), lang.L("Your servers appear here as soon as the file is mended.")))
	case noMatch:
		o.blank.Add(look.Empty(lang.L("No server has that name"), lang.L("Press Esc to clear the search.")))
	case firstRun:
		o.blank.Add(o.welcome())
	}
	if reason == none || reason == noMatch {
		o.listing.Show()
	} else {
		o.listing.Hide()
	}
	o.listing.Refresh()
	o.blank.Refresh()
}

func (o *overview) welcome() fyne.CanvasObject {
	bird := canvas.NewImageFromResource(fyne.NewStaticResource("perch.png", assets.App))
	bird.FillMode = canvas.ImageFillContain
	bird.SetMinSize(fyne.NewSquareSize(88))
	words := look.Empty(lang.L("Welcome to Perch"),
		lang.L("Perch runs your MCP servers once and shares them with every AI app on this computer. To add one, all you need is its command or its web address."),
		o.addButton(lang.L("Add your first server")), widget.NewButton(lang.L("Find one in the catalog"), o.Link(screen.Place{Page: screen.Catalog})))
	page := container.NewVBox(layout.NewSpacer(), bird, words, layout.NewSpacer())
	scroll := container.NewVScroll(look.Inset(24, page))
	session.Fetch(o, o.Session, func(ctx context.Context) (control.ImportPlan, error) {
		return o.Daemon.Import(ctx, control.Import{DryRun: true})
	}, func(plan control.ImportPlan, err error) {
		if err != nil || len(plan.Servers) == 0 { // nobody asked for this search, and the Import screen says why one fails
			return
		}
		review := &widget.Button{Text: lang.L("Review and import"), Importance: widget.HighImportance, OnTapped: o.Link(screen.Place{Page: screen.FirstRun})}
		offer := look.Notice(look.Info, importing.Found(plan), lang.L("Bring them into Perch, and every app can use them all."), review)
		page.Objects = slices.Insert(page.Objects, len(page.Objects)-1, fyne.CanvasObject(look.Inset(12, offer)))
		page.Refresh() // wrapped text knows its height only once it has its width
		scroll.Content.Refresh()
		scroll.Refresh()
	})
	return scroll
}
