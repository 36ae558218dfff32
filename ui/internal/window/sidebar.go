package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/assets"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

const sidebarWidth, sidebarMargin = 176, 10

type sidebar struct {
	window  *Window
	content fyne.CanvasObject
	entries *fyne.Container
	buttons map[screen.Page]*widget.Button
	link    *widget.Label
}

func newSidebar(w *Window) *sidebar {
	s := &sidebar{window: w, entries: container.NewVBox(), link: look.Muted(look.Line(""))}
	s.link.SizeName = theme.SizeNameCaptionText
	bird := canvas.NewImageFromResource(fyne.NewStaticResource("perch.png", assets.App))
	bird.FillMode = canvas.ImageFillContain
	bird.SetMinSize(fyne.NewSquareSize(28))
	name := &widget.Label{Text: "Perch", TextStyle: fyne.TextStyle{Bold: true}, SizeName: theme.SizeNameSubHeadingText}
	brand := container.NewGridWrap(fyne.NewSize(sidebarWidth-2*sidebarMargin, 58),
		container.New(layout.NewCustomPaddedLayout(9, 10, 6, 0), container.NewHBox(bird, name)))
	s.content = look.Backdrop(look.ColorSidebar, look.Inset(sidebarMargin, container.NewBorder(brand, s.link, nil, nil, s.entries)))
	s.fill()
	return s
}

func (s *sidebar) fill() {
	s.entries.RemoveAll()
	s.buttons = map[screen.Page]*widget.Button{}
	for _, entry := range sections() {
		button := widget.NewButtonWithIcon(entry.name, entry.icon, func() { s.window.Go(screen.Place{Page: entry.page}) })
		button.Alignment = widget.ButtonAlignLeading
		s.buttons[entry.page] = button
		s.entries.Add(button)
	}
	s.mark(sectionOf(s.window.place.Page))
}

func (s *sidebar) mark(present screen.Page) {
	for page, button := range s.buttons {
		button.Importance = widget.LowImportance
		if page == present {
			button.Importance = widget.HighImportance
		}
		button.Refresh()
	}
}

func (s *sidebar) show(view session.View) {
	text := lang.L("Perch is running")
	switch view.Link {
	case session.Connecting:
		text = lang.L("Starting Perch…")
	case session.Down:
		text = lang.L("Perch is not running")
	case session.Connected:
	}
	if text != s.link.Text {
		s.link.SetText(text)
	}
}
