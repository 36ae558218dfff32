package activity

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
)

const chartHeight = 70

// overview is the chart, and beside it each server's latency.
type overview struct {
	content      fyne.CanvasObject
	legend, axis *fyne.Container
	chart        *chart
	latency      *widget.List
	servers      []control.ServerActivity
}

func newOverview() *overview {
	o := &overview{legend: columns{.35, .34, .31}.row(), axis: columns{.84, .16}.row(), chart: &chart{}}
	o.chart.ExtendBaseWidget(o.chart)
	look.Bold(cell(o.legend, 0)).Importance = widget.HighImportance
	look.Bold(cell(o.legend, 1)).Importance = widget.DangerImportance
	look.Muted(cell(o.legend, 2))
	look.Muted(cell(o.axis, 0))
	look.Muted(cell(o.axis, 1))

	shares := columns{.32, .17, .24, .24}
	heading := shares.row()
	for i := range shares {
		look.Muted(cell(heading, i))
	}
	fill(heading, lang.L("Server"), lang.L("Calls"), lang.L("Median"), lang.L("95% under"))
	o.latency = widget.NewList(
		func() int { return len(o.servers) },
		func() fyne.CanvasObject { return shares.row() },
		func(i widget.ListItemID, row fyne.CanvasObject) {
			server, median, slow := o.servers[i], "–", "–"
			if server.Answered > 0 {
				median, slow = took(server.MedianMS), took(server.P95MS)
			}
			fill(row, server.Server, strconv.Itoa(server.Calls), median, slow)
		})
	o.latency.HideSeparators, o.latency.OnSelected = true, o.latency.Unselect
	o.content = container.NewGridWithColumns(2,
		look.Card("", look.Border(o.legend, o.axis, nil, nil, o.chart)),
		look.Card("", look.Border(heading, nil, nil, nil, o.latency)))
	o.show(control.ActivitySummary{})
	return o
}

func (o *overview) show(summary control.ActivitySummary) {
	var total control.Tally
	peak := 0
	for _, period := range summary.Periods {
		total.Calls, total.Errors, peak = total.Calls+period.Calls, total.Errors+period.Errors, max(peak, period.Calls)
	}
	fill(o.legend, lang.L("Calls: {{.Count}}", map[string]int{"Count": total.Calls}),
		lang.L("Errors: {{.Count}}", map[string]int{"Count": total.Errors}), lang.L("Peak: {{.Count}}", map[string]int{"Count": peak}))
	if len(summary.Periods) > 0 {
		fill(o.axis, moment(summary.Periods[0].Start), lang.L("Now"))
	}
	o.servers, o.chart.periods, o.chart.peak = summary.Servers, summary.Periods, peak
	o.latency.Refresh()
	o.chart.Refresh()
}

// chart has a bar for each period's calls, whose foot is its errors.
type chart struct {
	widget.BaseWidget
	periods []control.ActivityPeriod
	peak    int
}

func (c *chart) CreateRenderer() fyne.WidgetRenderer { return &chartRenderer{chart: c} }

type chartRenderer struct {
	chart  *chart
	shapes []fyne.CanvasObject
}

func (r *chartRenderer) Destroy()                     {}
func (r *chartRenderer) Objects() []fyne.CanvasObject { return r.shapes }
func (r *chartRenderer) MinSize() fyne.Size           { return fyne.NewSize(0, chartHeight) }

func (r *chartRenderer) Refresh() {
	r.Layout(r.chart.Size())
	canvas.Refresh(r.chart)
}

func (r *chartRenderer) Layout(size fyne.Size) {
	r.shapes = nil
	margin := theme.InnerPadding()
	draw := func(ink fyne.ThemeColorName, x, width, height float32) {
		shape := canvas.NewRectangle(theme.ColorForWidget(ink, r.chart))
		shape.Move(fyne.NewPos(margin+x, size.Height-height))
		shape.Resize(fyne.NewSize(width, height))
		r.shapes = append(r.shapes, shape)
	}
	width := size.Width - 2*margin
	draw(theme.ColorNameInputBorder, 0, width, 1)
	for i, period := range r.chart.periods {
		step := width / float32(len(r.chart.periods))
		bar := func(ink fyne.ThemeColorName, count int) {
			if count > 0 { // and even one shows
				draw(ink, float32(i)*step, step-1, max(2, size.Height*float32(count)/float32(r.chart.peak)))
			}
		}
		bar(theme.ColorNamePrimary, period.Calls)
		bar(theme.ColorNameError, period.Errors)
	}
}
