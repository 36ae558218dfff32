package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Theme is the app's theme, light or dark as the desktop is.
func Theme() fyne.Theme { return theme.DefaultTheme() }
