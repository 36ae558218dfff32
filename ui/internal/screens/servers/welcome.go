package servers

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"

	"perch/assets"
	"perch/ui/internal/look"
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
		o.addButton(lang.L("Add your first server")))
	return container.NewVScroll(look.Inset(24, container.NewVBox(layout.NewSpacer(), bird, words, layout.NewSpacer())))
}
