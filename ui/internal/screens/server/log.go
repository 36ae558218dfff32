package server

import (
	"context"
	"fmt"
	"strings"
	"time"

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
)

const redrawPause = 100 * time.Millisecond

// logView is a live log. While it does not follow, its lines stand still, so that a flood can be read.
type logView struct {
	screen.Context
	server  string
	history *history
	stop    context.CancelFunc

	lines, shown []control.LogLine
	end          scrollMark // where the last redraw left the list

	content, empty fyne.CanvasObject
	body           *fyne.Container
	filter         *look.Entry
	follow         *widget.Check
	list           *widget.List
}

type scrollMark struct{ offset, height float32 }

func newLogView(c screen.Context, server string) *logView {
	v := &logView{Context: c, server: server, history: newHistory(), stop: func() {}, filter: look.NewEntry(lang.L("Filter the log"))}
	v.filter.Search = true
	v.filter.OnChanged = func(string) { v.draw() }
	v.follow = &widget.Check{Text: lang.L("Follow"), Checked: true, OnChanged: func(on bool) {
		if on {
			v.lines = v.history.snapshot()
			v.draw()
		}
	}}
	v.list = widget.NewList(func() int { return len(v.shown) }, newLogRow,
		func(i widget.ListItemID, row fyne.CanvasObject) { showLogRow(row, v.shown[i]) })
	v.list.HideSeparators = true
	v.list.OnSelected = func(i widget.ListItemID) {
		v.list.UnselectAll()
		showDetail(c.Window, plain(v.shown[i:i+1]))
	}
	v.empty = look.Empty(lang.L("No lines to show"), lang.L("What the server prints appears here, if it matches the filter."))
	v.body = container.NewStack(v.list, v.empty)
	showOnly(v.body, v.empty)
	buttons := container.NewHBox(v.follow, widget.NewButtonWithIcon(lang.L("Copy"), theme.ContentCopyIcon(), v.copy))
	v.content = look.Border(look.Inset(4, container.NewBorder(nil, nil, nil, buttons, v.filter)), nil, nil, nil, v.body)
	return v
}

// setOpen reads the log only while its tab is in front.
func (v *logView) setOpen(open bool) {
	if v.stop(); !open {
		return
	}
	ctx, stop := context.WithCancel(v.Context)
	v.stop, v.history = stop, newHistory()
	go v.history.follow(ctx, v.Daemon, v.server)
	go v.redraw(ctx, v.history.changed)
}

// redraw waits for each redraw and then pauses, so no flood can fill the UI thread's queue.
func (v *logView) redraw(ctx context.Context, changed <-chan struct{}) {
	drawn := make(chan struct{}, 1)
	wait := func(event <-chan struct{}) bool {
		select {
		case <-event:
			return true
		case <-ctx.Done():
			return false
		}
	}
	for wait(changed) {
		v.OnUI(ctx, func() { v.catchUp(); drawn <- struct{}{} })
		if wait(drawn) {
			time.Sleep(redrawPause)
		}
	}
}

func (v *logView) catchUp() {
	if now := v.mark(); now.height == v.end.height && now.offset < v.end.offset-1 {
		v.follow.SetChecked(false) // the person has scrolled up to read
	}
	if v.follow.Checked || len(v.lines) == 0 {
		v.lines = v.history.snapshot()
		v.draw()
	}
}

func (v *logView) mark() scrollMark {
	return scrollMark{v.list.GetScrollOffset(), v.list.Size().Height}
}

func (v *logView) draw() {
	if v.shown = matching(v.lines, v.filter.Text); len(v.shown) == 0 {
		showOnly(v.body, v.empty)
	} else {
		showOnly(v.body, v.list)
		v.list.Refresh()
		v.list.ScrollToBottom()
	}
	v.end = v.mark()
}

func (v *logView) copy() {
	fyne.CurrentApp().Clipboard().SetContent(plain(v.shown))
	v.Shell.Toast(lang.L("Log copied"), "", nil)
}

func plain(lines []control.LogLine) string {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%s %s %s\n", line.Time.Local().Format("2006-01-02 15:04:05.000"), line.Source, ansi.Strip(line.Text))
	}
	return text.String()
}

func newLogRow() fyne.CanvasObject {
	label := look.Line("")
	label.TextStyle.Monospace, label.SizeName = true, theme.SizeNameCaptionText
	trim := -theme.InnerPadding()
	return container.New(layout.NewCustomPaddedLayout(trim, trim, 0, 0), label)
}

func showLogRow(row fyne.CanvasObject, line control.LogLine) {
	label := row.(*fyne.Container).Objects[0].(*widget.Label)
	text, importance := firstLine(line.Time.Local().Format(time.TimeOnly)+"  "+line.Text), widget.MediumImportance
	if line.Source == "perch" {
		importance = widget.HighImportance
	}
	if text != label.Text || importance != label.Importance {
		label.Text, label.Importance = text, importance
		label.Refresh()
	}
}
