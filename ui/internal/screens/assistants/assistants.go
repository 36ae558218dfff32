// Package assistants is the screens that connect AI apps to Perch.
package assistants

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

type overview struct {
	screen.Context
	column *look.Column
	reload func()

	apps    []control.Assistant
	failure error
	busy    map[string]bool
	last    *Result
	drawn   string // what the column shows, since drawing it again would take the keyboard's focus
}

// Screen lists the apps that were found, and below them the others that Perch knows.
func Screen(c screen.Context) fyne.CanvasObject {
	o := &overview{Context: c, column: look.NewColumn(), busy: map[string]bool{}}
	o.reload = screen.Follow(c, c.Daemon.Assistants, func(apps []control.Assistant, err error) {
		o.apps, o.failure = apps, err
		o.draw()
	})
	c.Repeat(o.reload) // apps rewrite their files, and send messages
	all := widget.NewButtonWithIcon(lang.L("Import servers"), theme.DownloadIcon(), c.Link(screen.Place{Page: screen.Import}))
	return look.Page(lang.L("Assistants"), nil, []fyne.CanvasObject{all}, o.column.Scroll)
}

func (o *overview) draw() {
	state := fmt.Sprint(o.failure, o.busy, o.last)
	for _, app := range o.apps {
		state += fmt.Sprintln(app.Installed, app.How, standing(app, time.Now()), app.Warnings)
	}
	if state == o.drawn {
		return
	}
	o.drawn = state
	var parts []fyne.CanvasObject
	if o.last != nil {
		parts = append(parts, o.last.Notice(o.Context))
	}
	found, absent := container.NewVBox(), []string{}
	for _, app := range o.apps {
		if !app.Installed && !app.Connected && !app.Vanished {
			absent = append(absent, app.Name)
			continue
		}
		if len(found.Objects) > 0 {
			found.Add(widget.NewSeparator())
		}
		found.Add(o.row(app))
	}
	switch {
	case o.failure != nil:
		parts = append(parts, look.Notice(look.Bad, lang.L("The apps could not be listed"), o.failure.Error()))
	case len(found.Objects) == 0:
		parts = append(parts, look.Card("", look.Empty(lang.L("No AI app was found"), lang.L("Install one and open it once, and it appears here."))))
	default:
		parts = append(parts, look.Card("", found))
	}
	other := look.Lines(look.Bold(look.Line(lang.L("Any other app"))), look.Note(lang.L("Copy a few lines into its MCP settings.")))
	parts = append(parts, look.Card("", look.Row(other, widget.NewButton(lang.L("Show how"), o.Link(screen.Place{Page: screen.OtherApp})))))
	if len(absent) > 0 {
		parts = append(parts, look.Note(lang.L("Not found on this computer: {{.Name}}", named{strings.Join(absent, ", ")})))
	}
	o.column.Set(parts...)
}

func (o *overview) row(app control.Assistant) fyne.CanvasObject {
	facts := look.Note(standing(app, time.Now()))
	mark := fyne.Resource(theme.NewDisabledResource(theme.RadioButtonIcon()))
	button := look.Primary(lang.L("Connect"), func() { o.change(app, &app.How) })
	switch {
	case app.Vanished:
		facts.Importance, button.Text = widget.WarningImportance, lang.L("Connect again")
	case app.Connected:
		mark = theme.NewSuccessThemedResource(theme.ConfirmIcon())
		button = widget.NewButton(lang.L("Disconnect"), func() { o.change(app, nil) })
	}
	if app.Vanished || len(app.Warnings) > 0 {
		mark = theme.NewWarningThemedResource(theme.WarningIcon())
	}
	if o.busy[app.ID] {
		button.Disable()
	}
	words := look.Lines(look.Bold(look.Line(app.Name)), facts)
	for _, warning := range app.Warnings {
		words.Add(look.Caution(warning))
	}
	options := &widget.Button{Text: lang.L("Options"), Importance: widget.LowImportance, OnTapped: o.Link(screen.Place{Page: screen.Assistant, App: app.ID})}
	sized := container.NewGridWrap(button.MinSize().Max(fyne.NewSize(112, 0)), button)
	return look.Border(nil, nil, look.Inset(4, widget.NewIcon(mark)), nil, look.Row(words, options, sized))
}

func (o *overview) change(app control.Assistant, how *control.Connection) {
	o.busy[app.ID] = true
	o.draw()
	change(o.Context, app, how, func(result Result) {
		delete(o.busy, app.ID)
		o.last = &result
		o.column.ScrollToTop()
		o.reload()
	})
}

// standing says how an app stands with Perch.
func standing(app control.Assistant, now time.Time) string {
	switch {
	case app.Vanished:
		return lang.L("Perch's entry has gone from this app's settings.")
	case !app.Connected:
		return lang.L("Not connected")
	}
	return strings.Join([]string{lang.L("Connected"), cmp.Or(app.How.Profile, lang.L("All servers")), lastSeen(app.LastSeen, now)}, "  ·  ")
}

func lastSeen(then, now time.Time) string {
	type counted struct{ Count int }
	switch minutes := int(now.Sub(then).Minutes()); {
	case then.IsZero():
		return lang.L("Not seen yet")
	case minutes < 1:
		return lang.L("Seen just now")
	case minutes < 60:
		return lang.N("Seen {{.Count}} minutes ago", minutes, counted{minutes})
	case minutes < 24*60:
		return lang.N("Seen {{.Count}} hours ago", minutes/60, counted{minutes / 60})
	default:
		return lang.N("Seen {{.Count}} days ago", minutes/(24*60), counted{minutes / (24 * 60)})
	}
}
