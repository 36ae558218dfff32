package server

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

// tool is a row of the list. One that is withheld has the reason as its description.
type tool struct {
	name, description string
	on, withheld      bool
	searchText        string
}

type toolList struct {
	screen.Context
	server string

	offered  []control.Tool
	withheld []control.Withheld
	off      bool
	loaded   bool
	failure  error
	all      []*tool
	shown    []*tool

	content fyne.CanvasObject
	search  *look.Entry
	count   *widget.Label
	bar     *fyne.Container
	list    *widget.List
	empty   *fyne.Container
	body    *fyne.Container
}

func newToolList(c screen.Context, server string) *toolList {
	l := &toolList{Context: c, server: server, search: look.NewEntry(lang.L("Search tools")), count: look.Muted(widget.NewLabel("")), empty: container.NewStack()}
	l.search.Search = true
	l.search.OnChanged = func(string) { l.filter(); l.list.ScrollToOffset(0) }
	l.list = widget.NewList(func() int { return len(l.shown) }, func() fyne.CanvasObject { return l.newRow() },
		func(i widget.ListItemID, row fyne.CanvasObject) { row.(*toolRow).show(l.shown[i]) })
	l.list.OnSelected = func(i widget.ListItemID) {
		l.list.UnselectAll()
		showDetail(c.Window, l.shown[i].name+"\n\n"+l.shown[i].description)
	}
	l.body = container.NewStack(l.list, l.empty)
	l.bar = look.Inset(4, container.NewBorder(nil, nil, nil, l.count, l.search))
	l.content = look.Border(l.bar, nil, nil, nil, l.body)
	l.filter()
	return l
}

func (l *toolList) setTools(tools []control.Tool, failure error) {
	l.offered, l.failure, l.loaded = tools, failure, true
	l.rebuild()
}

func (l *toolList) setStatus(status control.Server) {
	if off := status.State == control.Disabled; off != l.off || !slices.Equal(status.Withheld, l.withheld) {
		l.off, l.withheld = off, status.Withheld
		l.rebuild()
	}
}

func (l *toolList) rebuild() {
	l.all = nil
	for _, t := range l.withheld {
		l.all = append(l.all, &tool{name: t.Tool, description: lang.L("Withheld:") + " " + t.Reason, withheld: true})
	}
	for _, t := range l.offered {
		l.all = append(l.all, &tool{name: t.Name, description: t.Description, on: !t.Disabled})
	}
	for _, t := range l.all {
		t.searchText = strings.ToLower(t.name + "\n" + t.description)
	}
	l.filter()
}

func (l *toolList) filter() {
	words := strings.Fields(strings.ToLower(l.search.Text))
	l.shown = slices.DeleteFunc(slices.Clone(l.all), func(t *tool) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(t.searchText, word) })
	})
	l.showCount()
	if len(l.shown) == 0 {
		l.empty.Objects = []fyne.CanvasObject{look.Empty(l.whyEmpty())}
		l.empty.Refresh()
		showOnly(l.body, l.empty)
		return
	}
	showOnly(l.body, l.list)
	l.list.Refresh()
}

func (l *toolList) showCount() {
	count := struct{ On, Total int }{Total: len(l.all)}
	for _, t := range l.all {
		if t.on {
			count.On++
		}
	}
	look.SetText(l.count, lang.L("{{.On}} of {{.Total}} on", count))
	l.bar.Hidden = len(l.all) == 0
	l.content.Refresh()
}

func (l *toolList) whyEmpty() (title, detail string) {
	switch {
	case len(l.all) > 0:
		return lang.L("No tool matches"), lang.L("Try fewer or other words.")
	case l.off:
		return lang.L("This server is off"), lang.L("Switch it on to see its tools.")
	case l.failure != nil:
		return lang.L("The tools could not be listed"), firstLine(l.failure.Error())
	case !l.loaded:
		return lang.L("Asking for its tools…"), ""
	}
	return lang.L("No tools"), lang.L("Tools appear here once the server has offered some.")
}

func (l *toolList) switchTool(t *tool, on bool) {
	t.on = on
	l.showCount()
	change := control.ToolSwitch{Tool: t.name, Enabled: on}
	l.Act(func(ctx context.Context) error { return l.Daemon.SwitchTool(ctx, l.server, change) }, func(err error) {
		if err != nil {
			l.rebuild()
			l.Shell.Fail(lang.L("The tool could not be switched"), err)
		}
	})
}

type toolRow struct {
	widget.BaseWidget
	tool              *tool
	name, description *widget.Label
	power             *look.Switch
	controls          *fyne.Container
}

func (l *toolList) newRow() *toolRow {
	r := &toolRow{name: look.Line(""), description: caption("")}
	r.name.TextStyle.Bold = true
	r.power = look.NewSwitch(false, func(on bool) { l.switchTool(r.tool, on) })
	try := widget.NewButton(lang.L("Try"), func() { l.Shell.Go(screen.Place{Page: screen.TryTool, Server: l.server, Tool: r.tool.name}) })
	r.controls = look.Inset(8, container.NewHBox(container.NewCenter(try), container.NewCenter(r.power)))
	r.ExtendBaseWidget(r)
	return r
}

func (r *toolRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewBorder(nil, nil, nil, r.controls, look.Lines(r.name, r.description)))
}

func (r *toolRow) show(t *tool) {
	r.tool = t
	look.SetText(r.name, firstLine(t.name))
	look.SetText(r.description, firstLine(t.description))
	r.power.SetOn(t.on)
	if r.controls.Hidden != t.withheld {
		r.controls.Hidden, r.description.Importance = t.withheld, widget.LowImportance
		if t.withheld {
			r.description.Importance = widget.WarningImportance
		}
		r.Refresh()
	}
}
