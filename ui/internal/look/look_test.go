package look

import (
	"image/color"
	"math"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
)

// luminance is as WCAG defines it.
func luminance(c color.Color) float64 {
	linear := func(channel uint32) float64 {
		v := float64(channel) / 0xffff
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	r, g, b, _ := c.RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func TestAllTextMeetsWCAGContrast(t *testing.T) {
	surfaces := []fyne.ThemeColorName{theme.ColorNameBackground, theme.ColorNameHeaderBackground, theme.ColorNameOverlayBackground, ColorSidebar}
	for ink, papers := range map[fyne.ThemeColorName][]fyne.ThemeColorName{
		theme.ColorNameForeground: surfaces, theme.ColorNameDisabled: surfaces, theme.ColorNameHyperlink: surfaces,
		theme.ColorNameSuccess: surfaces, theme.ColorNameWarning: surfaces, theme.ColorNameError: surfaces,
		theme.ColorNamePlaceHolder:         {theme.ColorNameInputBackground},
		theme.ColorNameForegroundOnPrimary: {theme.ColorNamePrimary},
		theme.ColorNameForegroundOnError:   {theme.ColorNameError},
	} {
		for _, variant := range []fyne.ThemeVariant{theme.VariantLight, theme.VariantDark} {
			for _, paper := range papers {
				a, b := luminance(Theme().Color(ink, variant))+0.05, luminance(Theme().Color(paper, variant))+0.05
				if ratio := max(a, b) / min(a, b); ratio < 4.5 {
					t.Errorf("%s on %s in variant %d: %.1f", ink, paper, variant, ratio)
				}
			}
		}
	}
}

func TestASwitchReportsOnlyWhatAPersonDoes(t *testing.T) {
	Apply(test.NewTempApp(t))
	var reported []bool
	s := NewSwitch(false, func(on bool) { reported = append(reported, on) })
	window := test.NewTempWindow(t, s)
	window.Canvas().FocusNext()
	window.Canvas().Focused().TypedRune(' ')
	window.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
	test.Tap(s)
	if s.knob != 1 {
		t.Errorf("the knob stopped at %v", s.knob)
	}
	s.SetOn(false)
	s.Disable()
	test.Tap(s)
	if !slices.Equal(reported, []bool{true, false, true}) || s.On || s.knob != 0 {
		t.Errorf("reported %v, and is %v at %v", reported, s.On, s.knob)
	}
}
