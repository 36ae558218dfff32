package profiles

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/registry"
	"perch/ui/internal/look"
)

const serversWidth = 180

// include returns the list with a name in it, or without.
func include(list []string, name string, wanted bool) []string {
	list = slices.DeleteFunc(list, func(other string) bool { return other == name })
	if wanted {
		return append(list, name)
	}
	return list
}

func (e *editor) serversCard() fyne.CanvasObject {
	e.serverList = widget.NewList(func() int { return len(e.choices) }, func() fyne.CanvasObject {
		box := widget.NewCheck("", nil)
		box.OnChanged = func(on bool) { e.chosen = include(e.chosen, box.Text, on); e.showTools() }
		return box
	}, func(i widget.ListItemID, item fyne.CanvasObject) {
		box := item.(*widget.Check)
		box.Text, box.Checked = e.choices[i], slices.Contains(e.chosen, e.choices[i])
		box.Refresh()
	})
	e.serverList.HideSeparators = true
	e.serverList.OnSelected = func(widget.ListItemID) { e.serverList.UnselectAll() }
	width := container.NewGridWrap(fyne.NewSize(serversWidth, 0), layout.NewSpacer())
	return container.NewStack(width, look.Card(lang.L("Servers"), e.serverList))
}

func (e *editor) toolsCard() fyne.CanvasObject {
	e.count, e.noTools = look.Muted(widget.NewLabel("")), look.Muted(look.Paragraph(""))
	e.toolList = widget.NewList(func() int { return len(e.shown) }, e.newToolRow, func(i widget.ListItemID, item fyne.CanvasObject) {
		row, name := item.(*toolRow), e.shown[i].MergedName
		row.name.SetText(name)
		typed := registry.Profile{DisabledTools: typedPatterns(e.patterns), PinnedTools: typedPatterns(e.pinPatterns)}
		on := !typed.ToolDisabled(name) && !slices.Contains(e.off, name)
		row.power.SetOn(on)
		row.pin.Checked, row.pin.Hidden = typed.ToolPinned(name) || slices.Contains(e.pinned, name), !on || !e.modes.searching()
		// Only changing a pattern undoes what it does.
		look.Enable(!typed.ToolDisabled(name), row.power)
		look.Enable(!typed.ToolPinned(name), row.pin)
		row.Refresh()
	})
	e.toolList.OnSelected = func(widget.ListItemID) { e.toolList.UnselectAll() }
	e.toolCard = look.Card("", look.Border(look.Row(e.search, e.count), nil, nil, nil, container.NewStack(e.toolList, e.noTools)))
	return e.toolCard
}

func (e *editor) showTools() {
	words := strings.Fields(strings.ToLower(e.search.Text))
	e.shown = slices.DeleteFunc(slices.Clone(e.tools), func(tool control.Tool) bool {
		name := strings.ToLower(tool.MergedName)
		return !slices.Contains(e.chosen, tool.Server) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) })
	})
	e.noTools.Text, e.noTools.Hidden = lang.L("The tools of the servers that you choose appear here."), len(e.shown) > 0
	if len(words) > 0 {
		e.noTools.Text = lang.L("No tool matches")
	}
	e.count.Text = e.toolCount(e.draft())
	e.modes.measure(e.draft())
	e.toolCard.Refresh()
}

type toolRow struct {
	widget.BaseWidget
	name  *widget.Label
	pin   *widget.Check
	power *look.Switch
}

func (e *editor) newToolRow() fyne.CanvasObject {
	r := &toolRow{name: look.Line("")}
	r.power = look.NewSwitch(false, func(on bool) { e.off = include(e.off, r.name.Text, !on); e.showTools() })
	r.pin = widget.NewCheck(lang.L("Pin"), func(on bool) { e.pinned = include(e.pinned, r.name.Text, on); e.showTools() })
	r.ExtendBaseWidget(r)
	return r
}

func (r *toolRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(look.Row(r.name, r.pin, look.Inset(6, r.power)))
}
