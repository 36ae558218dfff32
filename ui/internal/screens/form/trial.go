package form

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/registry"
	"perch/ui/internal/look"
	"perch/ui/internal/session"
)

const toolsShown = 12

// toggleTest connects to the server as the form has it, or stops doing so.
func (f *form) toggleTest() {
	if f.stopTest != nil {
		f.endTest()
		return
	}
	entry, ok := f.collect()
	if !ok {
		return
	}
	ctx, stop := context.WithCancel(f)
	f.stopTest = stop
	f.testButton.SetText(lang.L("Stop test"))
	f.say(f.outcome, look.Notice(look.Info, lang.L("Connecting…"), lang.L("The first start can take a while if the server has to be downloaded.")))
	session.Fetch(ctx, f.Session, func(ctx context.Context) (control.Trial, error) {
		return f.Daemon.Try(ctx, entry)
	}, func(trial control.Trial, err error) {
		f.endTest()
		if err != nil {
			f.showFailure(lang.L("The test could not be run"), err)
		} else {
			f.say(f.outcome, f.verdict(trial, entry.Type))
		}
	})
}

func (f *form) endTest() {
	if f.stopTest != nil {
		f.stopTest()
		f.stopTest = nil
		f.testButton.SetText(lang.L("Test"))
		f.say(f.outcome, nil)
	}
}

func (f *form) verdict(trial control.Trial, tried registry.Type) fyne.CanvasObject {
	switch {
	case trial.ErrorCode == "wrong_transport":
		other, label := registry.SSE, lang.L("Switch to SSE")
		if tried == registry.SSE {
			other, label = registry.StreamableHTTP, lang.L("Switch to HTTP")
		}
		return look.Notice(look.Warning, lang.L("This server needs the other kind of connection"), trial.Error, widget.NewButton(label, func() {
			f.transport.pick(other)
			f.toggleTest()
		}))
	case trial.Error != "":
		return look.Notice(look.Bad, look.Cause(trial.ErrorCode), strings.TrimSpace(trial.Error+"\n"+look.NextStep(trial.ErrorCode)))
	}
	names := strings.Join(trial.Tools[:min(len(trial.Tools), toolsShown)], ", ")
	if len(trial.Tools) > toolsShown {
		names += ", …"
	}
	return look.Notice(look.Good, lang.L("It works. Tools: {{.Count}}", struct{ Count int }{len(trial.Tools)}), names)
}
