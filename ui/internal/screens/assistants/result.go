package assistants

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

// named fills the {{.Name}} of a message.
type named struct{ Name string }

// Result is how connecting or disconnecting an app went.
type Result struct {
	app          named
	connecting   bool
	needsService bool // an address starts no daemon, and nothing else will
	outcome      control.Outcome
	err          error
}

// Connect connects an app. It does I/O, so it is not for the UI thread.
func Connect(ctx context.Context, s *session.Session, app control.Assistant, how control.Connection) Result {
	how.App = app.ID
	outcome, err := s.Daemon.Connect(ctx, how)
	return Result{named{app.Name}, true, how.HTTP && !s.Host.Service(), outcome, err}
}

func disconnect(ctx context.Context, s *session.Session, app control.Assistant) Result {
	outcome, err := s.Daemon.Disconnect(ctx, app.ID)
	return Result{app: named{app.Name}, outcome: outcome, err: err}
}

// change connects an app or, if how is nil, disconnects it. It calls done if the screen is still shown.
func change(c screen.Context, app control.Assistant, how *control.Connection, done func(Result)) {
	var result Result
	c.Act(func(ctx context.Context) error {
		if how == nil {
			result = disconnect(ctx, c.Session, app)
		} else {
			result = Connect(ctx, c.Session, app, *how)
		}
		return nil
	}, func(error) {
		if result.StillShown(c) {
			done(result)
		}
	})
}

// StillShown reports whether the screen is there to show the result. If it is not, the window shows a failure.
func (r Result) StillShown(c screen.Context) bool {
	if c.Err() != nil && r.err != nil {
		c.Shell.Fail(r.title(), r.err)
	}
	return c.Err() == nil
}

func (r Result) title() string {
	switch {
	case r.connecting && r.err == nil:
		return lang.L("{{.Name}} is connected", r.app)
	case r.connecting:
		return lang.L("{{.Name}} could not be connected", r.app)
	case r.err == nil:
		return lang.L("{{.Name}} is disconnected", r.app)
	}
	return lang.L("{{.Name}} could not be disconnected", r.app)
}

// Notice says what was done, and what is left for the person to do.
func (r Result) Notice(c screen.Context) fyne.CanvasObject {
	if r.err != nil {
		return look.Notice(look.Bad, r.title(), r.err.Error())
	}
	var lines []string
	if r.outcome.NeedsRestart {
		lines = append(lines, lang.L("Restart {{.Name}} to see the change.", r.app))
	}
	if moved := (named{strings.Join(r.outcome.Moved, ", ")}); moved.Name != "" && r.connecting {
		lines = append(lines, lang.L("Taken out of the app: {{.Name}}", moved))
	} else if moved.Name != "" {
		lines = append(lines, lang.L("Put back into the app: {{.Name}}", moved))
	}
	tone, lines := look.Good, append(lines, r.outcome.Warnings...)
	if len(r.outcome.Warnings) > 0 {
		tone = look.Warning
	}
	var actions []fyne.CanvasObject
	if r.needsService {
		lines = append(lines, lang.L("The address works only while Perch runs. Settings can start Perch at login."))
		actions = append(actions, widget.NewButton(lang.L("Settings"), c.Link(screen.Place{Page: screen.Settings})))
	}
	return look.Notice(tone, r.title(), strings.Join(lines, "\n"), actions...)
}
