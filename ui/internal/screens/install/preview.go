package install

import (
	"net/url"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

// showPreview shows the plan, below whatever stands in its way and belongs to no field.
func (f *form) showPreview(problems []string) {
	if f.failure != nil {
		f.preview.Set(look.Notice(look.Bad, lang.L("Perch cannot install this"), look.Flow(screen.Cause(f.failure), 2*textCells)),
			container.NewHBox(widget.NewButton(lang.L("Try again"), f.replan)))
		return
	}
	var parts []fyne.CanvasObject
	if !f.questions.Visible() {
		parts = f.about(f.plan)
	}
	if missing := f.plan.MissingRuntime; missing != "" {
		parts = append(parts, look.Notice(look.Warning, lang.L("Another program is needed first"), missing), f.runtimeActions(missing))
	}
	if len(problems) > 0 {
		parts = append(parts, look.Notice(look.Bad, lang.L("Perch cannot install this"), look.Flow(strings.Join(problems, " "), 2*textCells)))
	}
	runs := lang.L("The server is started with")
	if strings.HasPrefix(f.plan.Runs, "https://") || strings.HasPrefix(f.plan.Runs, "http://") {
		runs = lang.L("Perch connects to")
	}
	plan := container.NewVBox()
	addExact(plan, lang.L("First, once"), f.plan.Steps...)
	addExact(plan, runs, f.plan.Runs)
	addExact(plan, lang.L("With these settings"), f.plan.Settings...)
	plan.Add(look.Note(lang.L("Nothing runs until you choose Install.")))
	f.preview.Set(append(parts, look.Card(lang.L("What will happen"), plan))...)
}

// runtimeActions has a link to the address in the advice, if there is one.
func (f *form) runtimeActions(advice string) fyne.CanvasObject {
	actions := container.NewHBox(widget.NewButton(lang.L("Look again"), f.replan))
	if i := strings.LastIndex(advice, "https://"); i >= 0 {
		if site, err := url.Parse(strings.TrimRight(strings.Fields(advice[i:])[0], ".,;)")); err == nil {
			actions.Add(widget.NewHyperlink(look.Flow(site.Host, placeholderCells), site))
		}
	}
	return actions
}

// addExact adds lines whole, since the person is to judge them. At a smaller size, Fyne cuts off underscores.
func addExact(plan *fyne.Container, heading string, lines ...string) {
	if strings.Join(lines, "") == "" {
		return
	}
	section := look.Lines(look.Note(heading))
	for _, line := range lines {
		section.Add(&widget.Label{Text: line, TextStyle: fyne.TextStyle{Monospace: true}, Wrapping: fyne.TextWrapWord, Selectable: true})
	}
	plan.Add(section)
}
