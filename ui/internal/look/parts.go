// Package look is the app's theme and the parts that every screen is made of.
// Each shows the text that it is given as text, never as markup.
package look

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Page lays out a screen: its title and actions, above a body that takes the rest.
// With back, a button before the title calls that.
func Page(title string, back func(), actions []fyne.CanvasObject, body fyne.CanvasObject) fyne.CanvasObject {
	heading := Line(title)
	heading.TextStyle.Bold, heading.SizeName = true, theme.SizeNameHeadingText
	var before fyne.CanvasObject
	if back != nil {
		before = container.NewCenter(&widget.Button{Icon: theme.NavigateBackIcon(), Importance: widget.LowImportance, OnTapped: back})
	}
	header := Border(nil, nil, before, container.NewCenter(container.NewHBox(actions...)), heading)
	return Inset(16, Border(container.New(layout.NewCustomPaddedLayout(0, 6, 0, 0), header), nil, nil, nil, body))
}

// Border is Fyne's border container with Tab in reading order. Fyne's own visits the middle first.
func Border(top, bottom, left, right, middle fyne.CanvasObject) *fyne.Container {
	parts := slices.DeleteFunc([]fyne.CanvasObject{top, left, middle, right, bottom}, func(part fyne.CanvasObject) bool { return part == nil })
	return container.New(layout.NewBorderLayout(top, bottom, left, right), parts...)
}

// Outlined gives a drop-down the edge that a text box has, which Fyne does not draw.
func Outlined(menu fyne.CanvasObject) fyne.CanvasObject {
	edge := panel{fill: colorClear, edge: theme.ColorNameInputBorder, radius: sizes[theme.SizeNameInputRadius]}
	return container.NewStack(menu, newPanel(edge))
}

// Inset puts a margin around content.
func Inset(margin float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(margin, margin, margin, margin), content)
}

// Line is one line of text, cut short if there is no room.
func Line(text string) *widget.Label {
	return &widget.Label{Text: text, Truncation: fyne.TextTruncateEllipsis}
}

// SetText spares a label the redrawing if it has that text already.
func SetText(label *widget.Label, text string) {
	if label.Text != text {
		label.SetText(text)
	}
}

// Paragraph is text that wraps.
func Paragraph(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}

// Muted makes a label secondary.
func Muted(label *widget.Label) *widget.Label {
	label.Importance = widget.LowImportance
	return label
}

// Card sets content off from the page. The title may be empty.
func Card(title string, content fyne.CanvasObject) fyne.CanvasObject {
	if title != "" {
		content = container.NewBorder(&widget.Label{Text: title, TextStyle: fyne.TextStyle{Bold: true}}, nil, nil, nil, content)
	}
	return container.NewStack(newPanel(panel{fill: theme.ColorNameHeaderBackground, edge: theme.ColorNameSeparator, radius: cardRadius}), Inset(8, content))
}

// Tone is how much a notice matters.
type Tone int

const (
	Info Tone = iota
	Good
	Warning
	Bad
)

// Notice is a message that stands out, with buttons for what to do about it. The detail may be empty.
func Notice(tone Tone, title, detail string, actions ...fyne.CanvasObject) fyne.CanvasObject {
	icons := map[Tone]fyne.Resource{
		Info: theme.InfoIcon(), Good: theme.NewSuccessThemedResource(theme.ConfirmIcon()),
		Warning: theme.NewWarningThemedResource(theme.WarningIcon()), Bad: theme.NewErrorThemedResource(theme.ErrorIcon()),
	}
	ink := [...]fyne.ThemeColorName{theme.ColorNamePrimary, theme.ColorNameSuccess, theme.ColorNameWarning, theme.ColorNameError}[tone]
	heading := Paragraph(title)
	heading.TextStyle.Bold = true
	text := Lines(heading)
	if detail != "" {
		text.Add(Paragraph(detail))
	}
	icon := container.NewVBox(container.New(layout.NewCustomPaddedLayout(8, 0, 6, 0), widget.NewIcon(icons[tone])))
	content := container.NewBorder(nil, nil, icon, Inset(4, container.NewCenter(container.NewHBox(actions...))), text)
	return container.NewStack(newPanel(panel{fill: ink, faint: true, radius: cardRadius}), Inset(6, content))
}

// Lines stacks labels as closely as the lines of one paragraph.
func Lines(labels ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-12), labels...)
}

// Empty fills a place that has nothing to show yet, and says what to do.
func Empty(title, detail string, actions ...fyne.CanvasObject) fyne.CanvasObject {
	heading, text := Paragraph(title), Muted(Paragraph(detail))
	heading.TextStyle.Bold, heading.SizeName = true, theme.SizeNameSubHeadingText
	heading.Alignment, text.Alignment = fyne.TextAlignCenter, fyne.TextAlignCenter
	return container.NewVBox(layout.NewSpacer(), heading, text, container.NewCenter(container.NewHBox(actions...)), layout.NewSpacer())
}

// Field is an input with its label, a hint below it, and room for an error.
type Field struct {
	*fyne.Container
	hint string
	note *widget.Label
}

// NewField labels an input. The hint may be empty.
func NewField(label, hint string, input fyne.CanvasObject) *Field {
	f := &Field{hint: hint, note: Paragraph("")}
	f.note.SizeName = theme.SizeNameCaptionText
	f.Container = container.New(layout.NewCustomPaddedVBoxLayout(-2), Bold(Line(label)), input, f.note)
	f.SetError("")
	return f
}

// SetError shows an error in place of the hint, or with "" the hint again.
func (f *Field) SetError(message string) {
	f.note.Text, f.note.Importance = message, widget.DangerImportance
	if message == "" {
		f.note.Text, f.note.Importance = f.hint, widget.LowImportance
	}
	f.note.Hidden = f.note.Text == ""
	f.Refresh()
}
