package install

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/charmbracelet/x/ansi"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

const keptLines, lineCells, causeCells = 1000, 200, 4000

// task is an install or an update.
type task struct {
	title, failure string
	assurance      string // what still holds after a failure; it may be empty
	work           func(ctx context.Context, progress func(line string)) (control.Install, error)
	done           func(control.Install)
}

// run shows the task's progress in a dialog. Only Cancel stops it: closing the window does not.
func (t task) run(c screen.Context) {
	ctx, stop := context.WithCancel(context.WithoutCancel(c))
	var lines []string
	log := widget.NewList(func() int { return len(lines) }, newLogLine, func(i widget.ListItemID, row fyne.CanvasObject) {
		row.(*fyne.Container).Objects[0].(*widget.Label).SetText(lines[i])
	})
	log.HideSeparators, log.OnSelected = true, log.Unselect
	body := container.NewStack()
	box := widget.NewModalPopUp(look.Inset(12, body), c.Window.Canvas())
	dismiss := func() { stop(); box.Hide() }
	show := func(top, middle fyne.CanvasObject, buttons ...fyne.CanvasObject) {
		footer := container.NewPadded(container.NewHBox(append([]fyne.CanvasObject{layout.NewSpacer()}, buttons...)...))
		body.Objects = []fyne.CanvasObject{look.Border(top, footer, nil, nil, middle)}
		box.Resize(fyne.NewSize(560, 380))
		body.Refresh() // wrapped text knows its height only once it has its width
		body.Refresh()
	}
	show(look.Row(look.Bold(look.Line(t.title)), c.Spinner(ctx)), look.Card("", log), widget.NewButton(lang.L("Cancel"), dismiss))
	box.Show()

	progress := func(line string) {
		c.OnUI(ctx, func() {
			lines = append(lines[max(0, len(lines)-keptLines):], look.Flow(line, lineCells))
			log.Refresh()
			log.ScrollToBottom()
		})
	}
	session.Fetch(ctx, c.Session, func(ctx context.Context) (control.Install, error) { return t.work(ctx, progress) },
		func(installed control.Install, err error) {
			if err == nil {
				dismiss()
				t.done(installed)
				return
			}
			stop()
			cause := look.Paragraph(ansi.Truncate(ansi.Strip(screen.Cause(err)), causeCells, "…"))
			cause.Selectable = true
			copyAll := widget.NewButton(lang.L("Copy details"), func() {
				fyne.CurrentApp().Clipboard().SetContent(strings.Join(append(lines, t.failure, err.Error()), "\n"))
			})
			show(look.Notice(look.Bad, t.failure, t.assurance), container.NewVScroll(cause), copyAll, look.Primary(lang.L("Close"), dismiss))
		})
}

func newLogLine() fyne.CanvasObject {
	line := look.Line("")
	line.SizeName = theme.SizeNameCaptionText
	return container.New(layout.NewCustomPaddedLayout(-8, -8, 0, 0), line)
}
