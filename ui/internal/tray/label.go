package tray

import (
	"runtime"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	labelWidth = 64
	noteLines  = 6
)

// item is a menu item that shows text as it is. With no action it is greyed.
func item(text string, action func()) *fyne.MenuItem {
	return &fyne.MenuItem{Label: escapeMnemonics(runtime.GOOS, printable(text)), Action: action, Disabled: action == nil}
}

// note lays text out as a few greyed items, since menus do not wrap.
func note(text string) []*fyne.MenuItem {
	var items []*fyne.MenuItem
	for paragraph := range strings.Lines(text) {
		for line := range strings.Lines(ansi.Wrap(printable(paragraph), labelWidth, "/")) {
			if len(items) == noteLines {
				return append(items, item("…", nil))
			}
			items = append(items, item(line, nil))
		}
	}
	return items
}

func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, ansi.Strip(text)))
}

// escapeMnemonics doubles the character that the system's menus would take as
// the mark of a shortcut key, and hide.
func escapeMnemonics(goos, text string) string {
	switch goos {
	case "darwin":
		return text
	case "windows":
		return strings.ReplaceAll(text, "&", "&&")
	default:
		return strings.ReplaceAll(text, "_", "__")
	}
}
