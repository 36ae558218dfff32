package trytool

import (
	"context"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/session"
)

func (p *page) run() {
	if p.arguments == nil || p.cancel != nil {
		return
	}
	arguments, ok := p.arguments.read()
	if !ok {
		return
	}
	ctx, cancel := context.WithCancel(p.Context)
	p.cancel = cancel
	p.runButton.Disable()
	report := p.showProgress(ctx)
	session.Fetch(ctx, p.Session, func(ctx context.Context) (result, error) {
		began := time.Now()
		raw, err := p.Daemon.Call(ctx, p.server, control.Call{Tool: p.name, Arguments: arguments}, report)
		return readResult(raw, time.Since(began)), err
	}, func(r result, err error) {
		if p.endCall(); err != nil {
			p.showOutcome(container.NewVScroll(look.Notice(look.Bad, lang.L("The call failed"), flow(err.Error(), 1500))))
		} else {
			p.showOutcome(r.view(p.Shell))
		}
	})
}

func (p *page) endCall() {
	p.cancel()
	p.cancel = nil
	p.runButton.Enable()
}

// showProgress returns the function that takes the server's reports, off the UI thread.
func (p *page) showProgress(ctx context.Context) func(control.Progress) {
	message, bar := look.Line(lang.L("Running…")), widget.NewProgressBar()
	bar.Hide()
	stop := widget.NewButton(lang.L("Cancel"), func() {
		if ctx.Err() == nil {
			p.endCall()
			p.showOutcome(container.NewVScroll(look.Notice(look.Info, lang.L("Cancelled"),
				lang.L("The server was asked to stop. What it had already done is not undone."))))
		}
	})
	p.showOutcome(container.NewVBox(look.Card("", container.NewVBox(container.NewBorder(nil, nil, nil, stop, message), bar))))

	var latest atomic.Pointer[control.Progress] // not nil while a redraw is queued
	return func(report control.Progress) {
		if latest.Swap(&report) != nil {
			return
		}
		p.OnUI(ctx, func() {
			now := latest.Swap(nil)
			if now.Message != "" {
				message.SetText(flow(now.Message, 160))
			}
			if now.Total > 0 {
				bar.SetValue(now.Progress / now.Total)
				if bar.Hidden {
					bar.Show()
					p.outcome.Refresh()
				}
			}
		})
	}
}
