package install

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"perch/internal/commandline"
)

// String is the command as a person would type it.
func (l launch) String() string {
	var variables string
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		variables += name + "=" + commandLine(l.Env[name]) + " "
	}
	return variables + commandLine(l.words()...)
}

// visible spells out what would hide or fake a part of the plan, such as a line break.
func visible(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// commandLine is only for showing.
func commandLine(words ...string) string {
	return strings.Join(mapped(words, func(word string) string {
		if spelled := visible(word); spelled != word {
			return spelled
		}
		return commandline.Join(word)
	}), " ")
}
