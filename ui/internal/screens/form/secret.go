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
	name.onChange = mask(value, func() bool { return secretName.MatchString(name.Text) })
}

// mask hides a value while it is sensitive. Call update when that may have changed.
func mask(value *entry, sensitive func() bool) (update func(string)) {
	revealed, eye := false, &widget.Button{Importance: widget.LowImportance}
	update = func(string) {
		secret := sensitive() && !onlyReference.MatchString(value.Text)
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
	value.ActionItem, value.onChange = eye, update
	update("")
	return update
}
