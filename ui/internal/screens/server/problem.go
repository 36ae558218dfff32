package server

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/signin"
)

// The notice must leave room for the tabs. Details has the rest.
const causeCells = 150

type problem struct {
	code, cause, nextStep string
	givenUp               bool
}

func problemOf(status control.Server) problem {
	if status.Error == "" {
		return problem{}
	}
	return problem{status.ErrorCode, status.Error, status.NextStep, status.State == control.Failed || status.State == control.NeedsLogin}
}

// remedy is the button for the next step that the supervisor gives with an error code.
func (p *page) remedy(code string) *widget.Button {
	switch code {
	case "command_not_found", "not_executable", "launch_failed", "exited_at_start", "bad_folder", "bad_setting", "missing_variable",
		"not_mcp", "wrong_transport", "protocol", "headers_stripped", "timeout", "dns", "tls", "http_error":
		return widget.NewButton(lang.L("Check its settings"), p.edit)
	case "missing_secret":
		return widget.NewButton(lang.L("Add secret"), p.Link(screen.Place{Page: screen.Settings}))
	case "unauthorized":
		return widget.NewButton(lang.L("Sign in"), func() { signin.Begin(p.Context, p.name) })
	case "forbidden":
		return widget.NewButton(lang.L("Enter a token"), p.edit)
	case "crashed", "connection_lost", "bad_list", "too_large":
		return widget.NewButton(lang.L("Read the log"), func() { p.tabs.Select(p.logTab) })
	case "loop":
		return widget.NewButton(lang.L("Remove this server"), p.remove)
	}
	return widget.NewButton(lang.L("Try again"), p.restart)
}

// showProblem puts a notice where the numbers of a healthy server are.
func (p *page) showProblem(now problem) {
	if now == p.shownProblem {
		return
	}
	p.shownProblem = now
	if now.cause == "" {
		p.problem.Hide()
		p.facts.numbers.Show()
	} else {
		p.problem.Objects = []fyne.CanvasObject{p.notice(now)}
		p.problem.Show()
		p.facts.numbers.Hide()
	}
	p.present.Refresh()
	p.present.Refresh() // wrapped text knows its height only once it has its width
}

func (p *page) notice(now problem) fyne.CanvasObject {
	heading := look.Line(look.Cause(now.code))
	heading.TextStyle.Bold, heading.Importance = true, widget.WarningImportance
	if now.givenUp {
		heading.Importance = widget.DangerImportance
	}
	remedy := p.remedy(now.code)
	remedy.Importance = widget.HighImportance
	details := widget.NewButton(lang.L("Details"), func() { showDetail(p.Window, now.cause+"\n\n"+now.nextStep) })
	text := look.Lines(heading,
		look.Paragraph(look.Flow(now.cause, causeCells)), look.Muted(look.Paragraph(look.NextStep(now.code))))
	buttons := container.NewHBox(remedy)
	if now.code == "unauthorized" {
		buttons.Add(p.remedy("forbidden")) // a token does as well as a sign-in
	}
	buttons.Add(details)
	return look.Card("", container.NewVBox(text, look.Inset(4, buttons)))
}
