package inputs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// SecretName is where a server's answer is kept: "notes.API_KEY". No other server or key has the same.
func SecretName(server, key string) string { return namePart(server) + "." + namePart(key) }

func namePart(text string) string {
	kept := fmt.Sprintf("%.48s", strings.TrimLeft(strings.Map(func(r rune) rune {
		if isWordCharacter(r) || r == '-' {
			return r
		}
		return '_'
	}, text), "-"))
	if kept == text && text != "" {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s_%x", kept, sum[:4])
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' }

// ServerName suggests a valid name for a server, from the first title that says more than "MCP server".
func ServerName(titles ...string) string {
	var name string
	for _, title := range titles {
		words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !isWordCharacter(r) || r == '_' })
		words = slices.DeleteFunc(words, func(word string) bool { return word == "mcp" || word == "server" })
		name = cmp.Or(name, strings.TrimRight(fmt.Sprintf("%.40s", strings.Join(words, "-")), "-"))
	}
	return cmp.Or(name, "server")
}
