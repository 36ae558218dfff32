package approvals

import (
	"context"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"perch/ui/internal/session"
	"perch/ui/internal/uitest"
)

type person struct {
	*uitest.App
	t     *testing.T
	queue *Queue
	call  func(ctx context.Context, note string) <-chan bool
}

func begin(t *testing.T) *person {
	p, reports := &person{App: uitest.Start(t, uitest.Server(t, "demo", `approve = "always"`)), t: t}, 0
	p.queue = Watch(t.Context(), fyne.CurrentApp(), p.Session, func() { reports++ })
	p.Wait("the watch", func() bool { return reports > 0 })
	call := p.Assistant()
	p.call = func(ctx context.Context, note string) <-chan bool {
		return call(ctx, "demo__test_simple_text", map[string]string{"note": note})
	}
	return p
}

// sees waits for the prompt with this text among its arguments.
func (p *person) sees(note string) *prompt {
	p.t.Helper()
	p.Wait("the prompt for "+note, func() bool { return p.queue.prompt != nil && strings.Contains(p.queue.prompt.call.Arguments, note) })
	p.Window = p.queue.prompt.window
	return p.queue.prompt
}

func (p *person) click(button *allowButton) {
	p.Wait("the button", func() bool { return !button.Disabled() })
	test.Tap(button)
}

func (p *person) expect(outcome <-chan bool, want bool) {
	p.t.Helper()
	p.Wait("the call's end", func() bool { return len(outcome) > 0 })
	if got := <-outcome; got != want {
		p.t.Fatalf("the call succeeded: %v, want %v", got, want)
	}
}

func TestOnlyADeliberateClickAllows(t *testing.T) {
	p := begin(t)
	outcome := p.call(t.Context(), strings.Repeat("long ", 40)+"first")
	shown := p.sees("first")
	if !shown.once.Disabled() || !shown.hour.Disabled() {
		t.Fatal("a new prompt takes clicks at once")
	}
	p.Wait("the buttons", func() bool { return !shown.once.Disabled() })
	p.WaitText("test_simple_text")
	p.WaitText("first")
	p.Capture("approval")
	for _, button := range []*allowButton{shown.once, shown.hour} {
		button.OnTapped = func() { t.Error("a key allowed the call") }
		p.Window.Canvas().Focus(button)
		for _, key := range []fyne.KeyName{fyne.KeySpace, fyne.KeyReturn} {
			p.Window.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: key})
		}
	}
	p.Tap("Deny")
	p.expect(outcome, false)

	outcome = p.call(t.Context(), "second")
	p.click(p.sees("second").once)
	p.expect(outcome, true)
	outcome = p.call(t.Context(), "third")
	p.click(p.sees("third").hour)
	p.expect(outcome, true)
	p.expect(p.call(t.Context(), "unasked"), true)
}

func TestAPromptGoesWithItsCallAndTheNextHasItsOwn(t *testing.T) {
	p := begin(t)
	ctx, cancel := context.WithCancel(t.Context())
	p.call(ctx, "first")
	first := p.sees("first")
	p.call(t.Context(), "second")
	p.Wait("both calls", func() bool { return p.queue.Count() == 2 && !first.once.Disabled() })
	cancel()
	if second := p.sees("second"); !second.once.Disabled() || slices.Contains(fyne.CurrentApp().Driver().AllWindows(), first.window) {
		t.Fatal("a click that was meant for the first call could allow the second")
	}
}

func TestTheWatchOutlivesTheDaemon(t *testing.T) {
	a, reports := uitest.Start(t), 0
	Watch(t.Context(), fyne.CurrentApp(), a.Session, func() { reports++ })
	a.Wait("the watch", func() bool { return reports == 1 })
	if err := a.RestartDaemon(t.Context()); err != nil {
		t.Fatal(err)
	}
	a.Wait("its end and its return", func() bool { return reports >= 3 && a.Session.View().Link == session.Connected })
}
