package form

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// entry is a text box of the form: Enter saves, Tab leaves, and the window's shortcuts work in it.
type entry struct {
	widget.Entry
	form     *form
	onPaste  func(*fyne.ShortcutPaste) // in place of the usual paste
	onLeave  func()
	onChange func(string)
}

func (f *form) newEntry(placeholder string) *entry {
	e := &entry{form: f}
	e.ExtendBaseWidget(e)
	e.PlaceHolder, e.Scroll = placeholder, fyne.ScrollNone
	e.OnChanged = func(text string) {
		e.scrollIfNeeded()
		if e.onChange != nil {
			e.onChange(text)
		}
	}
	e.OnSubmitted = func(string) { f.save() }
	return e
}

// set shows a value, on several lines if it has them.
func (e *entry) set(text string) {
	e.MultiLine = strings.Contains(text, "\n")
	e.SetText(text)
}

// scrollIfNeeded lets the box scroll only if its text is too long, since a box that scrolls keeps the wheel from the page.
func (e *entry) scrollIfNeeded() {
	scroll, room := fyne.ScrollNone, e.Size().Width-4*theme.InnerPadding()
	if e.MultiLine || fyne.MeasureText(e.Text, theme.TextSize(), e.TextStyle).Width > max(room, 0) {
		scroll = fyne.ScrollBoth
	}
	if scroll != e.Scroll {
		e.Scroll = scroll
		e.Refresh()
	}
}

func (e *entry) Resize(size fyne.Size) {
	e.Entry.Resize(size)
	e.scrollIfNeeded()
}

// MinSize asks for no width, so that no text can widen the window.
func (e *entry) MinSize() fyne.Size { return fyne.NewSize(0, e.Entry.MinSize().Height) }

func (e *entry) AcceptsTab() bool { return false }

func (e *entry) FocusGained() {
	e.Entry.FocusGained()
	e.form.reveal(e)
}

func (e *entry) FocusLost() {
	e.Entry.FocusLost()
	if e.onLeave != nil {
		e.onLeave()
	}
}

func (e *entry) TypedShortcut(shortcut fyne.Shortcut) {
	if paste, ok := shortcut.(*fyne.ShortcutPaste); ok && e.onPaste != nil {
		e.onPaste(paste)
		return
	}
	e.Entry.TypedShortcut(shortcut)
	if _, custom := shortcut.(*desktop.CustomShortcut); custom {
		if window, ok := e.form.Window.Canvas().(fyne.Shortcutable); ok {
			window.TypedShortcut(shortcut)
		}
	}
}

// pasted is a clipboard that holds text which was prepared for a paste.
type pasted string

func (p pasted) Content() string { return string(p) }
func (pasted) SetContent(string) {}

// menu is a drop-down that scrolls into view when the keyboard reaches it.
type menu struct {
	widget.Select
	form *form
}

func (m *menu) FocusGained() {
	m.Select.FocusGained()
	m.form.reveal(m)
}

// reveal scrolls as little as is needed to show an object.
func (f *form) reveal(object fyne.CanvasObject) {
	const margin = 36 // for its label above, and its hint below
	driver := fyne.CurrentApp().Driver()
	top := driver.AbsolutePositionForObject(object).Y - driver.AbsolutePositionForObject(f.scroll.Content).Y
	offset := max(f.scroll.Offset.Y, top+object.Size().Height+margin-f.scroll.Size().Height)
	f.scroll.ScrollToOffset(fyne.NewPos(0, max(0, min(offset, top-margin))))
}

// folderButton opens a folder picker.
func (f *form) folderButton(label string, chosen func(path string)) *widget.Button {
	return widget.NewButtonWithIcon(label, theme.FolderOpenIcon(), func() { f.PickFolder(chosen) })
}
