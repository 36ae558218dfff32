package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Entry is a text input that leaves Esc to the window. Fyne's own swallows it.
type Entry struct {
	widget.Entry
	// Search has Esc clear the text first.
	Search bool
}

// NewEntry returns an input of one line.
func NewEntry(placeholder string) *Entry {
	e := &Entry{}
	e.PlaceHolder, e.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

// NewTextArea returns an input of several lines.
func NewTextArea(placeholder string) *Entry {
	e := NewEntry(placeholder)
	e.MultiLine, e.Wrapping = true, fyne.TextWrapWord
	return e
}

// TypedKey is called by Fyne.
func (e *Entry) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyEscape && e.Search && e.Text != "" {
		e.SetText("")
		return
	}
	e.Entry.TypedKey(key)
	passEscape(e, key)
}

func passEscape(from fyne.CanvasObject, key *fyne.KeyEvent) {
	if key.Name != fyne.KeyEscape {
		return
	}
	if canvas := fyne.CurrentApp().Driver().CanvasForObject(from); canvas != nil && canvas.OnTypedKey() != nil {
		canvas.OnTypedKey()(key)
	}
}
