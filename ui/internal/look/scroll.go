package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// ScrollIfNeeded lets a box scroll only if its text is too long, since a box that scrolls keeps the wheel from the page.
func ScrollIfNeeded(e *widget.Entry) {
	scroll, room := fyne.ScrollNone, e.Size().Width-4*theme.InnerPadding()
	if e.MultiLine || fyne.MeasureText(e.Text, theme.TextSize(), e.TextStyle).Width > max(room, 0) {
		scroll = fyne.ScrollBoth
	}
	if scroll != e.Scroll {
		e.Scroll = scroll
		e.Refresh()
	}
}

// Reveal scrolls as little as is needed to show an object.
func Reveal(scroll *container.Scroll, object fyne.CanvasObject) {
	const margin = 36 // for its label above, and its hint below
	driver := fyne.CurrentApp().Driver()
	top := driver.AbsolutePositionForObject(object).Y - driver.AbsolutePositionForObject(scroll.Content).Y
	offset := max(scroll.Offset.Y, top+object.Size().Height+margin-scroll.Size().Height)
	scroll.ScrollToOffset(fyne.NewPos(0, max(0, min(offset, top-margin))))
}
