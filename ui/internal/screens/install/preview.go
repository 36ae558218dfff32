package install

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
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
	if missing := f.plan.MissingRuntime; missing != "" {
		copyAdvice := widget.NewButton(lang.L("Copy"), func() { fyne.CurrentApp().Clipboard().SetContent(missing) })
		parts = append(parts, look.Notice(look.Warning, lang.L("Another program is needed first"), missing),
			container.NewHBox(widget.NewButton(lang.L("Look again"), f.replan), copyAdvice))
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

// addExact adds lines whole, since the person is to judge them.
func addExact(plan *fyne.Container, heading string, lines ...string) {
	if strings.Join(lines, "") == "" {
		return
	}
	section := look.Lines(look.Note(heading))
	for _, line := range lines {
		section.Add(&widget.Label{Text: line, TextStyle: fyne.TextStyle{Monospace: true}, SizeName: theme.SizeNameCaptionText, Wrapping: fyne.TextWrapBreak, Selectable: true})
	}
	plan.Add(section)
}
