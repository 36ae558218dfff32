package activity

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
)

var spans = []time.Duration{time.Hour, 24 * time.Hour, 7 * 24 * time.Hour, 0}

type filters struct {
	content                    fyne.CanvasObject
	server, assistant, outcome *choice
	span                       *widget.Select
	tool                       *look.Entry
}

func newFilters(changed func()) *filters {
	f := &filters{
		server: newChoice(lang.L("All servers"), changed), assistant: newChoice(lang.L("All assistants"), changed),
		outcome: newChoice(lang.L("Any outcome"), changed), tool: look.NewEntry(lang.L("Tool name")),
		span: widget.NewSelect([]string{lang.L("Last hour"), lang.L("Last 24 hours"), lang.L("Last 7 days"), lang.L("All on record")}, nil),
	}
	var outcomes []string
	for _, outcome := range control.CallOutcomes() {
		outcomes = append(outcomes, outcomeName(outcome))
	}
	f.outcome.offer(outcomes)
	f.span.PlaceHolder = f.span.Options[1] + "    " // which sets its width
	f.span.SetSelectedIndex(1)
	f.span.OnChanged = func(string) { changed() }
	f.tool.OnChanged = f.span.OnChanged
	f.content = container.NewGridWithColumns(4, look.Outlined(f.assistant.menu), look.Outlined(f.server.menu), f.tool, look.Outlined(f.outcome.menu))
	return f
}

func (f *filters) chosen() control.ActivityFilter {
	filter := control.ActivityFilter{Server: f.server.value(), Assistant: f.assistant.value(), Tool: strings.TrimSpace(f.tool.Text)}
	if i := f.outcome.menu.SelectedIndex(); i > 0 {
		filter.Outcome = control.CallOutcomes()[i-1]
	}
	if span := spans[f.span.SelectedIndex()]; span > 0 {
		filter.Since = time.Now().Add(-span)
	}
	return filter
}

// choice is a menu whose first entry matches everything.
type choice struct{ menu *widget.Select }

func newChoice(all string, changed func()) *choice {
	return &choice{&widget.Select{Options: []string{all}, Selected: all, PlaceHolder: " ", OnChanged: func(string) { changed() }}}
}

func (c *choice) value() string {
	if c.menu.SelectedIndex() == 0 {
		return ""
	}
	return c.menu.Selected
}

func (c *choice) offer(names []string) {
	if !slices.Equal(c.menu.Options[1:], names) {
		c.menu.SetOptions(slices.Concat(c.menu.Options[:1], names))
	}
}
