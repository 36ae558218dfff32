package server

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
)

// itemList shows prompts or resources.
type itemList struct {
	items   []control.Item
	list    *widget.List
	empty   fyne.CanvasObject
	content *fyne.Container
}

func newItemList(window fyne.Window, emptyTitle, emptyDetail string) *itemList {
	l := &itemList{empty: look.Empty(emptyTitle, emptyDetail)}
	l.list = widget.NewList(func() int { return len(l.items) },
		func() fyne.CanvasObject {
			name := look.Line("")
			name.TextStyle.Bold = true
			return look.Lines(name, caption(""))
		},
		func(i widget.ListItemID, row fyne.CanvasObject) {
			labels := row.(*fyne.Container).Objects
			look.SetText(labels[0].(*widget.Label), firstLine(l.items[i].Name))
			look.SetText(labels[1].(*widget.Label), firstLine(about(l.items[i], "   ")))
		})
	l.list.OnSelected = func(i widget.ListItemID) {
		l.list.UnselectAll()
		showDetail(window, l.items[i].Name+"\n\n"+about(l.items[i], "\n\n"))
	}
	l.content = container.NewStack(l.list, l.empty)
	l.set(nil)
	return l
}

func about(item control.Item, gap string) string {
	return strings.TrimSpace(item.URI + gap + item.Description)
}

func (l *itemList) set(items []control.Item) {
	if l.items = items; len(items) == 0 {
		showOnly(l.content, l.empty)
		return
	}
	showOnly(l.content, l.list)
	l.list.Refresh()
}
