package server

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/session"
)

var diffInks = map[string]fyne.ThemeColorName{"+": theme.ColorNameSuccess, "-": theme.ColorNameError}

// showChanges offers a review while any tools wait for one.
func (p *page) showChanges(count int) {
	if count == p.status.ChangedTools {
		return
	}
	p.changes.Hidden = count == 0
	p.changes.Objects = []fyne.CanvasObject{look.Notice(look.Warning, look.ChangedTools(count), "", widget.NewButton(lang.L("Review"), p.review))}
	p.present.Refresh()
	p.present.Refresh() // wrapped text knows its height only once it has its width
}

func (p *page) review() {
	session.Fetch(p, p.Session, func(ctx context.Context) ([]control.ToolChange, error) { return p.Daemon.Review(ctx, p.name) },
		func(changes []control.ToolChange, err error) {
			if err != nil {
				p.Shell.Fail(lang.L("The changes could not be read"), err)
			} else if len(changes) > 0 && p.Window.Canvas().Overlays().Top() == nil {
				p.showDifferences(changes)
			}
		})
}

// showDifferences accepts only the definitions that it shows, whatever has changed since.
func (p *page) showDifferences(changes []control.ToolChange) {
	var listing look.Listing
	var digests []string
	for _, change := range changes {
		digests = append(digests, change.Digest)
		listing.Add("", headingOf(change), theme.ColorNameHyperlink)
		for _, line := range change.Diff {
			ink, differs := diffInks[line.Mark]
			if !differs {
				ink = theme.ColorNameForeground
			}
			listing.Add(line.Mark+" ", line.Text, ink)
		}
		listing.Add("", "", theme.ColorNameForeground)
	}
	advice := look.Note(lang.L("AI apps follow what a tool's description says. Accept only what you trust."))
	box := dialog.NewCustomWithoutButtons(look.ChangedTools(len(changes)), look.Border(advice, nil, nil, nil, listing.View()), p.Window)
	box.SetButtons([]fyne.CanvasObject{widget.NewButton(lang.L("Close"), box.Hide), look.Primary(lang.L("Accept"), func() {
		box.Hide()
		p.Change(lang.L("The changes could not be accepted"), func(ctx context.Context) error { return p.Daemon.Accept(ctx, p.name, digests) }, nil)
	})})
	box.Resize(fyne.NewSize(look.ListingWidth+50, p.Window.Canvas().Size().Height-40))
	box.Show()
}

func headingOf(change control.ToolChange) string {
	kind := lang.L("changed")
	if change.New {
		kind = lang.L("new")
	}
	heading := firstLine(change.Tool) + "  ·  " + kind
	if change.Held {
		heading += "  ·  " + lang.L("withheld until accepted")
	}
	return heading
}
