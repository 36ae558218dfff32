package form

import (
	"testing"

	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"
)

func TestTokensAreMaskedUntilRevealed(t *testing.T) {
	test.NewTempApp(t)
	for pair, masked := range map[[2]string]bool{
		{"Authorization", "Bearer abc"}: true, {"GITHUB_TOKEN", "abc"}: true, {"X-Api-Key", "abc"}: true,
		{"PATH", "/bin"}: false, {"GITHUB_TOKEN", "${env:GITHUB_TOKEN}"}: false,
	} {
		f := &form{}
		name, value := f.newEntry(""), f.newEntry("")
		maskSecret(name, value)
		name.set(pair[0])
		value.set(pair[1])
		if value.Password != masked {
			t.Errorf("%q: masked = %t", pair, value.Password)
		}
		test.Tap(value.ActionItem.(*widget.Button))
		if value.Password || value.Text != pair[1] {
			t.Errorf("%q is not revealed", pair)
		}
	}
}
