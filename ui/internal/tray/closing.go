package tray

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/widget"

	"perch/ui/internal/look"
	"perch/ui/internal/session"
)

// panelGrace is the time that a panel gets to appear, at login or after a crash.
const panelGrace = 5 * time.Second

// FollowPanel keeps Perch within reach: while no panel shows the icon, the
// window is open and does not hide.
func (t *Tray) FollowPanel() {
	stopWaiting := func() {}
	changed := func(hosted bool) {
		t.hosted = hosted
		stopWaiting()
		if !hosted {
			var absence context.Context
			absence, stopWaiting = context.WithCancel(t.life)
			time.AfterFunc(panelGrace, func() { t.session.OnUI(absence, t.window.Show) })
		}
	}
	go watchPanel(t.life, func(hosted bool) { t.session.OnUI(t.life, func() { changed(hosted) }) })
}

func (t *Tray) closeWindow() {
	switch {
	case t.hosted:
		t.window.Fyne().Hide()
	case t.session.View().Link != session.Connected:
		t.desktop.Quit()
	case !t.asking:
		t.askHowToQuit()
	}
}

func (t *Tray) askHowToQuit() {
	text := look.Paragraph(lang.L("This desktop has no tray, so closing the window quits the app. Your servers can keep running for your AI apps."))
	question := dialog.NewCustomWithoutButtons(lang.L("Quit Perch?"), text, t.window.Fyne())
	keep := &widget.Button{Text: lang.L("Quit and keep servers running"), Importance: widget.HighImportance, OnTapped: t.desktop.Quit}
	question.SetButtons([]fyne.CanvasObject{
		widget.NewButton(lang.L("Cancel"), question.Hide),
		widget.NewButton(lang.L("Quit and stop servers"), func() {
			question.Hide()
			t.stopAndQuit()
		}),
		keep,
	})
	t.asking = true
	question.SetOnClosed(func() { t.asking = false })
	question.Resize(fyne.NewSize(560, 190))
	question.Show()
	t.window.Fyne().Canvas().Focus(keep)
}
