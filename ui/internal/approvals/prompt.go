package approvals

import (
	"context"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/charmbracelet/x/ansi"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/session"
)

// armAfter outlasts a click that was meant for whatever the prompt has covered.
const armAfter = time.Second

// prompt is a window of its own, which shows one call for all of its life.
type prompt struct {
	life    context.Context
	end     context.CancelFunc
	session *session.Session
	call    control.Approval

	window     fyne.Window
	note       *widget.Label
	once, hour *allowButton
	arming     *time.Timer
}

// allowButton obeys no key, since the prompt may take the keyboard from someone who is typing.
type allowButton struct{ widget.Button }

func (*allowButton) TypedKey(*fyne.KeyEvent) {}

func newPrompt(life context.Context, app fyne.App, s *session.Session, call control.Approval) *prompt {
	p := &prompt{session: s, call: call, window: app.NewWindow(lang.L("Allow this call?") + " — Perch")}
	p.life, p.end = context.WithCancel(life)
	p.once, p.hour = p.allows(lang.L("Allow once"), control.AllowOnce), p.allows(lang.L("Allow for an hour"), control.AllowHour)
	p.once.Importance = widget.HighImportance
	deny := func() { p.decide(control.Deny) }
	p.note = look.Note(lang.L("An hour covers this assistant's calls of this tool, with any arguments. With no answer by {{.Time}}, the call is denied.",
		struct{ Time string }{call.Expires.Local().Format(time.TimeOnly)}))

	facts := container.New(layout.NewFormLayout())
	for _, fact := range [][2]string{{lang.L("Assistant"), call.Assistant}, {lang.L("Server"), call.Server}, {lang.L("Tool"), call.Tool}} {
		facts.Add(look.Muted(widget.NewLabel(fact[0])))
		facts.Add(look.Bold(look.Paragraph(spelledOut(fact[1]))))
	}
	var arguments look.Listing
	arguments.Add("", call.Arguments, theme.ColorNameForeground)
	buttons := container.NewHBox(widget.NewButton(lang.L("Deny"), deny), layout.NewSpacer(), p.hour, p.once)
	p.window.SetContent(look.Page(lang.L("Allow this call?"), nil, nil, look.Border(facts, container.NewVBox(p.note, buttons), nil, nil, arguments.View())))
	p.window.SetCloseIntercept(deny)
	p.window.Canvas().SetOnTypedKey(func(key *fyne.KeyEvent) {
		if key.Name == fyne.KeyEscape {
			deny()
		}
	})
	p.window.Resize(fyne.NewSize(look.ListingWidth+50, 500))
	p.window.SetFixedSize(true)
	p.window.CenterOnScreen()
	p.raise()
	return p
}

// spelledOut keeps a name on one line, with nothing invisible in it.
func spelledOut(name string) string {
	quoted := strconv.Quote(name)
	return ansi.Truncate(quoted[1:len(quoted)-1], 140, "…")
}

func (p *prompt) allows(label string, verdict control.Verdict) *allowButton {
	button := &allowButton{widget.Button{Text: label, OnTapped: func() { p.decide(verdict) }}}
	button.ExtendBaseWidget(button)
	return button
}

func (p *prompt) raise() {
	p.once.Disable()
	p.hour.Disable()
	p.window.Show()
	p.window.RequestFocus()
	if p.arming != nil {
		p.arming.Stop()
	}
	p.arming = time.AfterFunc(armAfter, func() {
		p.session.OnUI(p.life, func() {
			p.once.Enable()
			p.hour.Enable()
		})
	})
}

// decide leaves the prompt open: it closes when the daemon says that the call has gone.
func (p *prompt) decide(verdict control.Verdict) {
	p.session.Act(func(ctx context.Context) error {
		return p.session.Daemon.Decide(ctx, control.Decision{ID: p.call.ID, Verdict: verdict})
	}, func(err error) {
		if err != nil && p.life.Err() == nil {
			p.note.Importance = widget.DangerImportance
			p.note.SetText(err.Error())
		}
	})
}

func (p *prompt) close() {
	p.end()
	p.window.Close()
}
