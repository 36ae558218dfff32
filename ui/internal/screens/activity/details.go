package activity

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

// maxShown is as many characters as Fyne wraps without a pause. Copy gives the rest.
const maxShown = 4000

func showDetails(c screen.Context, call control.Activity) {
	facts := container.New(layout.NewCustomPaddedVBoxLayout(0))
	for _, fact := range [][2]string{
		{lang.L("Tool name"), call.Tool},
		{lang.L("Server"), call.Server},
		{lang.L("Called by"), call.Assistant},
		{lang.L("Called at"), call.Time.Local().Format(time.DateTime)},
		{lang.L("Outcome"), outcomeName(call.Outcome) + "  ·  " + took(call.DurationMS)},
		{lang.L("Sent / received"), humanize.Bytes(uint64(call.RequestBytes)) + " / " + humanize.Bytes(uint64(call.ResponseBytes))},
	} {
		row := columns{.28, .7}.row()
		look.Muted(cell(row, 0))
		fill(row, fact[:]...)
		facts.Add(row)
	}
	column := look.NewColumn(facts)
	box := dialog.NewCustom(lang.L("Details of the call"), lang.L("Close"), column, c.Window)
	box.Resize(fyne.NewSize(540, 480))
	box.Show()

	session.Fetch(c, c.Session, func(ctx context.Context) (stored control.Activity, err error) {
		query := control.ActivityQuery{ActivityFilter: control.ActivityFilter{ID: call.ID}, Last: 1, Content: true}
		err = c.Daemon.Activity(ctx, query, func(calls []control.Activity) {
			if len(calls) > 0 {
				stored = calls[0]
			}
		})
		return stored, err
	}, func(stored control.Activity, err error) {
		switch {
		case err != nil:
			column.Set(facts, look.Caution(err.Error()))
		case len(stored.Arguments)+len(stored.Result) == 0:
			column.Set(facts, look.Note(lang.L("The arguments and result of this call were not kept.")))
		default:
			column.Set(facts, contentCard(lang.L("Arguments"), stored.Arguments), contentCard(lang.L("Result"), stored.Result))
		}
	})
}

func contentCard(title string, value json.RawMessage) fyne.CanvasObject {
	var text string
	if json.Unmarshal(value, &text) != nil { // a string is what is left of a large value
		var indented bytes.Buffer
		_ = json.Indent(&indented, value, "", "  ") // a cancelled call has no result
		text = indented.String()
	}
	label := &widget.Label{Text: text, Wrapping: fyne.TextWrapBreak, TextStyle: fyne.TextStyle{Monospace: true}, SizeName: theme.SizeNameCaptionText}
	if len(text) > maxShown {
		label.Text = strings.ToValidUTF8(text[:maxShown], "") + "…"
	}
	copyAll := &widget.Button{Text: lang.L("Copy"), Importance: widget.LowImportance, OnTapped: func() { fyne.CurrentApp().Clipboard().SetContent(text) }}
	return look.Card("", look.Lines(look.Row(look.Bold(look.Line(title)), copyAll), label))
}
