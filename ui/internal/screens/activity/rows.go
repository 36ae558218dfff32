package activity

import (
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
)

// columns lays out a row, giving each cell its share of the width.
type columns []float32

func (c columns) MinSize(cells []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, cells[0].MinSize().Height-theme.InnerPadding())
}

func (c columns) Layout(cells []fyne.CanvasObject, size fyne.Size) {
	corner := fyne.NewPos(0, -theme.InnerPadding()/2)
	for i, cell := range cells {
		cell.Move(corner)
		cell.Resize(fyne.NewSize(c[i]*size.Width+theme.InnerPadding(), size.Height+theme.InnerPadding()))
		corner.X += c[i] * size.Width
	}
}

func (c columns) row() *fyne.Container {
	row := container.New(c)
	for range c {
		cell := look.Line("")
		cell.SizeName = theme.SizeNameCaptionText
		row.Add(cell)
	}
	return row
}

func cell(row fyne.CanvasObject, i int) *widget.Label {
	return row.(*fyne.Container).Objects[i].(*widget.Label)
}

func fill(row fyne.CanvasObject, texts ...string) {
	for i, text := range texts {
		cell(row, i).SetText(oneLine(text))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func newCallRow() *fyne.Container {
	row := columns{.15, .15, .15, .28, .11, .15}.row()
	look.Muted(cell(row, 0))
	look.Bold(cell(row, 3))
	look.Muted(cell(row, 4))
	return row
}

// rowPitch is the distance from one call to the next.
func rowPitch() float32 { return newCallRow().MinSize().Height + theme.Padding() }

func fillCallRow(row fyne.CanvasObject, call control.Activity) {
	switch outcome := cell(row, 5); call.Outcome {
	case control.Succeeded:
		outcome.Importance = widget.SuccessImportance
	case control.ToolError, control.NoAnswer:
		outcome.Importance = widget.DangerImportance
	default:
		outcome.Importance = widget.WarningImportance
	}
	fill(row, moment(call.Time), call.Assistant, call.Server, call.Tool, took(call.DurationMS), outcomeName(call.Outcome))
}

func moment(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format(time.TimeOnly)
	}
	return at.Format("01-02 15:04")
}

func took(ms float64) string {
	switch {
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f s", ms/1000)
}

func outcomeName(outcome control.CallOutcome) string {
	switch outcome {
	case control.Succeeded:
		return lang.L("Succeeded")
	case control.ToolError:
		return lang.L("Tool error")
	case control.NoAnswer:
		return lang.L("No answer")
	case control.Denied:
		return lang.L("Denied")
	case control.Cancelled:
		return lang.L("Cancelled")
	}
	return string(outcome)
}
