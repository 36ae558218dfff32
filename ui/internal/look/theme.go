package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Appearance is the person's choice of theme.
type Appearance string

const (
	System Appearance = ""
	Light  Appearance = "light"
	Dark   Appearance = "dark"
)

const appearanceKey = "appearance"

// Colours of our own, beside Fyne's.
const (
	ColorSidebar   fyne.ThemeColorName = "perch.sidebar"
	colorSwitchOff fyne.ThemeColorName = "perch.switchOff"
	colorClear     fyne.ThemeColorName = "perch.clear"
)

// Theme is the app's theme, light or dark as the desktop is.
func Theme() fyne.Theme { return perchTheme{Theme: theme.DefaultTheme()} }

// Apply gives the app the theme that the person chose.
func Apply(app fyne.App) {
	app.Settings().SetTheme(perchTheme{theme.DefaultTheme(), Chosen(app)})
}

// Chosen is the saved appearance.
func Chosen(app fyne.App) Appearance { return Appearance(app.Preferences().String(appearanceKey)) }

// Choose saves an appearance and applies it.
func Choose(app fyne.App, appearance Appearance) {
	app.Preferences().SetString(appearanceKey, string(appearance))
	Apply(app)
}

// palette holds RGBA values. Fyne draws muted labels in the disabled colour, so that one is fit to read.
var palette = map[fyne.ThemeColorName]struct{ light, dark uint32 }{
	theme.ColorNameBackground:          {0xffffffff, 0x181b20ff},
	theme.ColorNameHeaderBackground:    {0xf5f7f9ff, 0x21252cff},
	ColorSidebar:                       {0xeff2f5ff, 0x111317ff},
	theme.ColorNameOverlayBackground:   {0xffffffff, 0x262b33ff},
	theme.ColorNameMenuBackground:      {0xffffffff, 0x262b33ff},
	theme.ColorNameForeground:          {0x1b2129ff, 0xe9ecf0ff},
	theme.ColorNameDisabled:            {0x59636fff, 0x9ea8b5ff},
	theme.ColorNamePlaceHolder:         {0x5e6874ff, 0x9aa4b1ff},
	theme.ColorNameButton:              {0xe6eaefff, 0x313741ff},
	theme.ColorNameDisabledButton:      {0xf0f2f5ff, 0x252930ff},
	theme.ColorNameInputBackground:     {0xffffffff, 0x14161aff},
	theme.ColorNameInputBorder:         {0x848e9aff, 0x737e8cff},
	theme.ColorNameSeparator:           {0xe3e7ecff, 0x2c3139ff},
	colorSwitchOff:                     {0x8a94a0ff, 0x66707eff},
	colorClear:                         {0, 0},
	theme.ColorNamePrimary:             {0x0b7580ff, 0x35b3bfff},
	theme.ColorNameHyperlink:           {0x096a74ff, 0x5cc9d3ff},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0x06181aff},
	theme.ColorNameFocus:               {0x0b758044, 0x35b3bf55},
	theme.ColorNameSelection:           {0x0b758026, 0x35b3bf33},
	theme.ColorNameHover:               {0x1b21290d, 0xffffff10},
	theme.ColorNameSuccess:             {0x17703aff, 0x5bcb85ff},
	theme.ColorNameWarning:             {0x8f5400ff, 0xf0b34fff},
	theme.ColorNameError:               {0xb92a25ff, 0xff8b84ff},
	theme.ColorNameForegroundOnSuccess: {0xffffffff, 0x111317ff},
	theme.ColorNameForegroundOnWarning: {0xffffffff, 0x111317ff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x111317ff},
	theme.ColorNameShadow:              {0x1b212926, 0x00000066},
	theme.ColorNameScrollBar:           {0x1b212955, 0xffffff55},
	theme.ColorNameScrollBarBackground: {0, 0},
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameHeadingText:     22,
	theme.SizeNameSubHeadingText:  17,
	theme.SizeNameCaptionText:     12,
	theme.SizeNameInlineIcon:      18,
	theme.SizeNameInputRadius:     6,
	theme.SizeNameSelectionRadius: 6,
	theme.SizeNameScrollBar:       10,
}

type perchTheme struct {
	fyne.Theme
	appearance Appearance
}

func (t perchTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	switch t.appearance {
	case Light:
		variant = theme.VariantLight
	case Dark:
		variant = theme.VariantDark
	case System:
	}
	pair, ours := palette[name]
	if !ours {
		return t.Theme.Color(name, variant)
	}
	rgba := pair.light
	if variant == theme.VariantDark {
		rgba = pair.dark
	}
	return color.NRGBA{R: uint8(rgba >> 24), G: uint8(rgba >> 16), B: uint8(rgba >> 8), A: uint8(rgba)}
}

func (t perchTheme) Size(name fyne.ThemeSizeName) float32 {
	if size, ours := sizes[name]; ours {
		return size
	}
	return t.Theme.Size(name)
}

// tint is a faint wash of a colour, on which that colour can be read.
func tint(ink color.Color) color.Color {
	wash := color.NRGBAModel.Convert(ink).(color.NRGBA)
	wash.A = 0x1c
	return wash
}
