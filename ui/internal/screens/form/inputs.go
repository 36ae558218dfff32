package form

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"

	"perch/registry"
	"perch/ui/internal/look"
)

// input edits one part of a server.
type input interface {
	view() fyne.CanvasObject
	// focus is where the keyboard goes to mend an error; nil if there is no such place.
	focus() fyne.Focusable
	load(registry.Server)
	store(*registry.Server) error
	// typed is all that it holds, which tells whether the person changed it.
	typed() []string
}

// part points to a part of a server.
type part[T any] func(*registry.Server) *T

// textInput is a value that is typed.
type textInput[T any] struct {
	entry  *entry
	beside fyne.CanvasObject
	part   part[T]
	format func(T) string
	parse  func(string) (T, error)
}

func (t *textInput[T]) view() fyne.CanvasObject {
	return container.NewBorder(nil, nil, nil, t.beside, t.entry)
}
func (t *textInput[T]) focus() fyne.Focusable  { return t.entry }
func (t *textInput[T]) typed() []string        { return []string{t.entry.Text} }
func (t *textInput[T]) load(s registry.Server) { t.entry.set(t.format(*t.part(&s))) }
func (t *textInput[T]) store(s *registry.Server) error {
	value, err := t.parse(strings.TrimSpace(t.entry.Text))
	if err == nil {
		*t.part(s) = value
	}
	return err
}

func (f *form) text(p part[string]) *textInput[string] {
	return &textInput[string]{entry: f.newEntry(""), part: p,
		format: func(text string) string { return text },
		parse:  func(text string) (string, error) { return text, nil }}
}

func (f *form) folder(p part[string]) input {
	in := f.text(p)
	in.beside = f.folderButton(lang.L("Choose…"), in.entry.set)
	return in
}

func (f *form) count(p part[int]) input {
	return &textInput[int]{entry: f.newEntry(""), part: p, format: strconv.Itoa, parse: func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return 0, errors.New(lang.L("Enter a whole number, 0 or more."))
		}
		return n, nil
	}}
}

func (f *form) duration(p part[time.Duration]) input {
	return &textInput[time.Duration]{entry: f.newEntry(""), part: p, format: formatDuration, parse: parseDuration}
}

func formatDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func parseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(seconds) {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New(lang.L("Enter a time such as 30s, 10m or 1h."))
	}
	return d, nil
}

// option is one answer of a choice.
type option[T any] struct {
	label string
	value T
}

// choiceInput is a value that is picked. One that it does not know shows as its first option.
type choiceInput[T comparable] struct {
	menu    *menu
	options []option[T]
	get     func(registry.Server) T
	set     func(*registry.Server, T)
}

func choice[T comparable](f *form, p part[T], options ...option[T]) *choiceInput[T] {
	c := &choiceInput[T]{menu: &menu{form: f}, options: options,
		get: func(s registry.Server) T { return *p(&s) },
		set: func(s *registry.Server, value T) { *p(s) = value }}
	c.menu.ExtendBaseWidget(c.menu)
	for _, o := range options {
		c.menu.Options = append(c.menu.Options, o.label)
	}
	return c
}

func (c *choiceInput[T]) pick(value T) {
	c.menu.SetSelectedIndex(max(0, slices.IndexFunc(c.options, func(o option[T]) bool { return o.value == value })))
}
func (c *choiceInput[T]) view() fyne.CanvasObject { return look.Outlined(c.menu) }
func (c *choiceInput[T]) focus() fyne.Focusable   { return c.menu }
func (c *choiceInput[T]) typed() []string         { return []string{c.menu.Selected} }
func (c *choiceInput[T]) load(s registry.Server)  { c.pick(c.get(s)) }
func (c *choiceInput[T]) store(s *registry.Server) error {
	c.set(s, c.options[c.menu.SelectedIndex()].value)
	return nil
}

func (f *form) yesOrNo(p part[bool]) input {
	return choice(f, p, option[bool]{lang.L("Yes"), true}, option[bool]{lang.L("No"), false})
}

// yesNoOrAutomatic is a choice in which nil leaves the matter to Perch.
func (f *form) yesNoOrAutomatic(p part[*bool]) input {
	known := map[bool]*bool{true: new(true), false: new(false)}
	c := choice(f, p, option[*bool]{lang.L("Automatic"), nil}, option[*bool]{lang.L("Yes"), known[true]}, option[*bool]{lang.L("No"), known[false]})
	c.get = func(s registry.Server) *bool {
		if value := *p(&s); value != nil {
			return known[*value]
		}
		return nil
	}
	return c
}
