package form

import (
	"regexp"

	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

var (
	secretName = regexp.MustCompile(`(?i)token|secret|passw|credential|authorization|cookie|apikey|(^|[_-])(key|pat|pass|auth)($|[_-])`)
	// A reference only says where a secret is kept.
	onlyReference = regexp.MustCompile(`^(Bearer )?\$\{\w+:\w+\}$`)
)

// maskSecret hides a value while its name looks like a token's, with a button that reveals it.
func maskSecret(name, value *entry) {
	revealed, eye := false, &widget.Button{Importance: widget.LowImportance}
	update := func(string) {
		secret := secretName.MatchString(name.Text) && !onlyReference.MatchString(value.Text)
		value.Password, eye.Hidden, eye.Icon = secret && !revealed, !secret, theme.VisibilityIcon()
		if revealed {
			eye.Icon = theme.VisibilityOffIcon()
		}
		eye.Refresh()
		value.Refresh()
	}
	eye.OnTapped = func() {
		revealed = !revealed
		update("")
	}
	value.ActionItem, name.onChange, value.onChange = eye, update, update
	update("")
}
