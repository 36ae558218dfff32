package server

import (
	"cmp"
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/session"
)

const (
	measureEvery = 2 * time.Second
	unknown      = "–"
)

// facts is a server's state and, while it runs, its numbers.
type facts struct {
	content, numbers                          fyne.CanvasObject
	badge                                     *look.StateBadge
	kind, protocol, uptime, heartbeat, memory *widget.Label
}

func newFacts() *facts {
	f := &facts{badge: look.NewStateBadge(), kind: look.Muted(look.Line("")),
		protocol: look.Line(unknown), uptime: look.Line(unknown), heartbeat: look.Line(unknown), memory: look.Line(unknown)}
	f.numbers = look.Card("", container.NewGridWithColumns(4,
		look.Lines(caption(lang.L("Protocol")), f.protocol), look.Lines(caption(lang.L("Uptime")), f.uptime),
		look.Lines(caption(lang.L("Heartbeat")), f.heartbeat), look.Lines(caption(lang.L("Memory")), f.memory)))
	f.content = container.NewVBox(container.NewBorder(nil, nil, f.badge, nil, f.kind), f.numbers)
	return f
}

func (f *facts) show(status control.Server) {
	f.badge.SetState(status.State)
	look.SetText(f.kind, look.TransportName(status.Type))
	look.SetText(f.protocol, cmp.Or(firstLine(status.Protocol), unknown))
	uptime, heartbeat := unknown, unknown
	if status.State != control.Running {
		look.SetText(f.memory, unknown)
	} else {
		if !status.StartedAt.IsZero() {
			uptime = spell(time.Since(status.StartedAt))
		}
		if status.HeartbeatMS > 0 {
			heartbeat = fmt.Sprintf("%.1f ms", status.HeartbeatMS)
		}
	}
	look.SetText(f.uptime, uptime)
	look.SetText(f.heartbeat, heartbeat)
}

// measure polls for what the daemon announces no change of: memory and heartbeat time.
func (p *page) measure() {
	for {
		if status, err := p.Daemon.Status(p); err == nil { // the session reports a daemon that is away
			measured, _ := session.View{Status: status}.Server(p.name)
			p.OnUI(p, func() { p.showMeasured(measured) })
		}
		select {
		case <-p.Done():
			return
		case <-time.After(measureEvery):
		}
	}
}

func (p *page) showMeasured(measured control.Server) {
	memory := unknown
	if measured.MemoryBytes > 0 {
		memory = humanize.Bytes(measured.MemoryBytes)
	}
	look.SetText(p.facts.memory, memory)
	p.status.HeartbeatMS = measured.HeartbeatMS
	p.facts.show(p.status)
}

// spell gives a length of time in its two largest units.
func spell(d time.Duration) string {
	seconds := max(0, int(d.Seconds()))
	parts := struct{ Days, Hours, Minutes, Seconds int }{seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60}
	switch {
	case parts.Days > 0:
		return lang.L("{{.Days}} d {{.Hours}} h", parts)
	case parts.Hours > 0:
		return lang.L("{{.Hours}} h {{.Minutes}} min", parts)
	case parts.Minutes > 0:
		return lang.L("{{.Minutes}} min", parts)
	}
	return lang.L("{{.Seconds}} s", parts)
}
