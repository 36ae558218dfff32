// Package trytool is the screen that calls one tool, with a form made from its input schema.
package trytool

import (
	"bytes"
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

type page struct {
	screen.Context
	server, name string
	tool         control.Tool
	arguments    *arguments // nil until the tool is known
	cancel       func()     // nil unless a call runs

	body, editor, outcome *fyne.Container
	split                 *container.Split
	runButton             *widget.Button

	revision uint64
	asked    bool
	abandon  context.CancelFunc // ends the last request for the tool
}

// Screen lets a person call a tool. Leaving it cancels the call.
func Screen(c screen.Context, server, tool string) fyne.CanvasObject {
	p := &page{Context: c, server: server, name: tool, abandon: func() {}, editor: container.NewStack(), outcome: container.NewStack()}
	p.runButton = &widget.Button{Text: lang.L("Run"), Icon: theme.MediaPlayIcon(), Importance: widget.HighImportance, OnTapped: p.run}
	p.split = container.NewVSplit(p.editor, p.outcome)
	p.body = container.NewStack(look.Empty(lang.L("Asking for its tools…"), ""))
	c.Shell.OnKey(screen.Key(fyne.KeyReturn), p.run)
	c.Observe(c, p.follow)
	return look.Page(flow(tool, 100), p.back, nil, p.body)
}

func (p *page) back() { p.Shell.Go(screen.Place{Page: screen.Server, Server: p.server}) }

// follow keeps the form true to the tool. While the daemon is away, what was typed stays.
func (p *page) follow(view session.View) {
	if view.Link != session.Connected {
		p.asked = false
		return
	}
	if p.asked && view.Status.Revision == p.revision {
		return
	}
	p.abandon()
	ctx, abandon := context.WithCancel(p.Context)
	p.asked, p.revision, p.abandon = true, view.Status.Revision, abandon
	session.Fetch(ctx, p.Session, func(ctx context.Context) ([]control.Tool, error) { return p.Daemon.Tools(ctx, p.server) }, p.showTool)
}

func (p *page) showTool(tools []control.Tool, err error) {
	i := slices.IndexFunc(tools, func(t control.Tool) bool { return t.Name == p.name })
	if i < 0 {
		if p.arguments == nil { // otherwise Run gives the daemon's reason
			reason := lang.L("The server is off, or no longer offers it.")
			if err != nil {
				reason = flow(err.Error(), 300)
			}
			fill(p.body, look.Empty(lang.L("This tool is not available"), reason, widget.NewButton(lang.L("Back to the server"), p.back)))
		}
		return
	}
	old := p.arguments
	if old != nil && bytes.Equal(tools[i].InputSchema, p.tool.InputSchema) && tools[i].Description == p.tool.Description {
		return
	}
	p.tool, p.arguments = tools[i], newArguments(tools[i], p.run)
	bar := look.Inset(4, container.NewBorder(nil, nil, p.arguments.asJSON, p.runButton))
	fill(p.editor, container.NewBorder(nil, bar, nil, nil, p.arguments.scroll))
	if old == nil {
		fill(p.body, p.editor)
	} else {
		p.arguments.takeOver(old)
	}
}

func (p *page) showOutcome(content fyne.CanvasObject) {
	fill(p.outcome, content)
	if p.body.Objects[0] != p.split {
		p.arguments.description.Hide() // it has been read, and the inputs need the room
		p.arguments.scroll.Content.Refresh()
		p.arguments.scroll.ScrollToTop()
		p.split.Offset = min(0.45, float64((p.arguments.scroll.Content.MinSize().Height+p.editor.MinSize().Height)/max(1, p.body.Size().Height)))
		fill(p.body, p.split)
	}
}

func fill(holder *fyne.Container, content fyne.CanvasObject) {
	holder.Objects = []fyne.CanvasObject{content}
	holder.Refresh()
}
