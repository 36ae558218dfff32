package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
)

// StateBadge shows a server's state in words and colour.
type StateBadge struct {
	widget.BaseWidget
	state control.State
}

// NewStateBadge returns a badge that is blank until SetState.
func NewStateBadge() *StateBadge {
	b := &StateBadge{}
	b.ExtendBaseWidget(b)
	return b
}

// SetState changes what the badge shows.
func (b *StateBadge) SetState(state control.State) {
	if b.state != state {
		b.state = state
		b.Refresh()
	}
}

// CreateRenderer is called by Fyne.
func (b *StateBadge) CreateRenderer() fyne.WidgetRenderer {
	r := &badgeRenderer{
		owner: b,
		pill:  &canvas.Rectangle{CornerRadius: badgeHeight / 2},
		dot:   canvas.NewCircle(color.Transparent),
		text:  &canvas.Text{TextSize: 12, TextStyle: fyne.TextStyle{Bold: true}},
	}
	r.Refresh()
	return r
}

func stateColor(state control.State) fyne.ThemeColorName {
	switch state {
	case control.Running:
		return theme.ColorNameSuccess
	case control.Starting:
		return theme.ColorNameHyperlink
	case control.Retrying, control.NeedsLogin:
		return theme.ColorNameWarning
	case control.Failed:
		return theme.ColorNameError
	default:
		return theme.ColorNameDisabled
	}
}

const badgeHeight, badgeMargin, badgeDot, badgeTextStart = 22, 10, 7, 22

type badgeRenderer struct {
	owner *StateBadge
	pill  *canvas.Rectangle
	dot   *canvas.Circle
	text  *canvas.Text
}

func (r *badgeRenderer) Destroy() {}

func (r *badgeRenderer) Objects() []fyne.CanvasObject {
	return []fyne.CanvasObject{r.pill, r.dot, r.text}
}

func (r *badgeRenderer) MinSize() fyne.Size {
	return fyne.NewSize(badgeTextStart+r.text.MinSize().Width+badgeMargin, badgeHeight)
}

func (r *badgeRenderer) Layout(size fyne.Size) {
	middle := size.Height / 2
	r.pill.Resize(r.MinSize())
	r.pill.Move(fyne.NewPos(0, middle-badgeHeight/2))
	r.dot.Resize(fyne.NewSquareSize(badgeDot))
	r.dot.Move(fyne.NewPos(badgeMargin, middle-badgeDot/2.0))
	r.text.Resize(r.text.MinSize())
	r.text.Move(fyne.NewPos(badgeTextStart, middle-r.text.MinSize().Height/2))
}

func (r *badgeRenderer) Refresh() {
	ink := theme.ColorForWidget(stateColor(r.owner.state), r.owner)
	r.text.Text, r.text.Color = StateName(r.owner.state), ink
	r.dot.FillColor, r.pill.FillColor = ink, tint(ink)
	r.Layout(r.owner.Size())
	r.pill.Hidden, r.dot.Hidden = r.owner.state == "", r.owner.state == ""
	for _, part := range r.Objects() {
		part.Refresh()
	}
}
