package servers

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
)

// row shows one server. The list reuses it for others as it scrolls.
type row struct {
	widget.BaseWidget
	name, facts *widget.Label
	badge       *look.StateBadge
	toggle      *look.Switch
	content     *fyne.Container
}

func newRow(switched func(server string, on bool)) *row {
	r := &row{name: look.Line(""), facts: look.Muted(look.Line("")), badge: look.NewStateBadge()}
	r.name.TextStyle.Bold, r.facts.SizeName = true, theme.SizeNameCaptionText
	r.toggle = look.NewSwitch(false, func(on bool) { switched(r.name.Text, on) })
	trailing := container.NewHBox(r.badge, look.Inset(8, r.toggle))
	r.content = container.NewBorder(nil, nil, nil, trailing, look.Lines(r.name, r.facts))
	r.ExtendBaseWidget(r)
	return r
}

func (r *row) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(r.content) }

func (r *row) show(server control.Server, memory uint64, on bool) {
	look.SetText(r.name, server.Name)
	r.facts.Importance = widget.LowImportance
	if server.ChangedTools > 0 { // the text changes with it, which redraws the label
		r.facts.Importance = widget.WarningImportance
	}
	look.SetText(r.facts, facts(server, memory))
	r.toggle.SetOn(on)
	r.badge.SetState(server.State)
	if r.badge.MinSize().Width != r.badge.Size().Width {
		r.content.Refresh()
	}
}

func facts(server control.Server, memory uint64) string {
	parts := []string{look.TransportName(server.Type)}
	if server.Tools > 0 || server.State == control.Running {
		parts = append(parts, lang.N("{{.Count}} tools", server.Tools, map[string]int{"Count": server.Tools}))
	}
	if server.ChangedTools > 0 {
		parts = append(parts, look.ChangedTools(server.ChangedTools))
	}
	if needsAttention(server) {
		parts = append(parts, look.Cause(server.ErrorCode))
	} else if memory > 0 && server.State == control.Running {
		parts = append(parts, fmt.Sprintf("%.0f MB", float64(memory)/1e6))
	}
	return strings.Join(parts, "  ·  ")
}
