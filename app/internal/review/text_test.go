package review

import (
	"strings"
	"testing"
)

func TestInvisibleCharactersAreSpelledOut(t *testing.T) {
	const want = `世界 é\u{200B}\u{202E}\u{E0041}\u{FE0F}\u{3164}\u{00A0}\u{001B}`
	if got := Visible("世界 é\u200b\u202e\U000E0041\ufe0f\u3164\u00a0\x1b"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEscapedSecretIsHiddenAndARepeatedKeyIsNot(t *testing.T) {
	const want = "{\n  \"a\": \"***\",\n  \"a\": 2\n}"
	if got := Show([]byte(`{"a":"s\u0065\"cret","a":2}`), strings.NewReplacer(`se"cret`, "***").Replace); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARepeatedKeyIsAChange(t *testing.T) {
	if got := string(canonical([]byte(`{"b":2, "a":1, "b":1}`))); got != `{"a":1,"b":1,"b":2}` {
		t.Errorf("got %s", got)
	}
}
