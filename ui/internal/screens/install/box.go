package install

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"perch/ui/internal/look"
)

// box is a text box among the questions, which leaves the wheel to them.
type box struct {
	widget.Entry
	form *form
}

func (f *form) newBox(placeholder string, changed func(string)) *box {
	b := &box{form: f}
	b.ExtendBaseWidget(b)
	b.PlaceHolder, b.Scroll = placeholder, fyne.ScrollNone
	b.OnChanged = func(text string) {
		look.ScrollIfNeeded(&b.Entry)
		changed(text)
	}
	return b
}

func (b *box) Resize(size fyne.Size) {
	b.Entry.Resize(size)
	look.ScrollIfNeeded(&b.Entry)
}

// MinSize asks for no width, so that no text can widen the window.
func (b *box) MinSize() fyne.Size { return fyne.NewSize(0, b.Entry.MinSize().Height) }

func (b *box) FocusGained() {
	b.Entry.FocusGained()
	look.Reveal(b.form.questions.Scroll, b)
}

// TypedKey leaves Esc to the window.
func (b *box) TypedKey(key *fyne.KeyEvent) {
	b.Entry.TypedKey(key)
	if typed := b.form.Window.Canvas().OnTypedKey(); typed != nil && key.Name == fyne.KeyEscape {
		typed(key)
	}
}
