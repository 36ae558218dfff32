package cli

import (
	"regexp"
	"strings"
)

// shellWord matches text that means only itself to a shell.
var shellWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// commandLine writes words as a person would type them, for use in advice.
func commandLine(words ...string) string {
	typed := make([]string, len(words))
	for i, word := range words {
		if typed[i] = word; !shellWord.MatchString(word) {
			typed[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(typed, " ")
}
