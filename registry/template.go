package registry

import (
	"errors"
	"strings"
)

// piece is a part of a value that may hold references.
type piece struct {
	kind pieceKind
	text string // of a reference, what is between its colon and its "}"
}

type pieceKind int

const (
	literal  pieceKind = iota
	variable           // ${env:NAME} or ${env:NAME:-default}
	secret             // ${secret:NAME}
	foreign            // a "${" that is not ours, such as a shell's; it stays
)

func parseTemplate(text string) ([]piece, error) {
	var pieces []piece
	for {
		before, after, found := strings.Cut(text, "${")
		if !found {
			return append(pieces, piece{literal, text}), nil
		}
		text = after
		if escaped, ok := strings.CutSuffix(before, "$"); ok {
			pieces = append(pieces, piece{literal, escaped + "${"})
			continue
		}
		next := piece{foreign, "${"}
		if rest, ok := strings.CutPrefix(after, "env:"); ok {
			next.kind, text = variable, rest
		} else if rest, ok := strings.CutPrefix(after, "secret:"); ok {
			next.kind, text = secret, rest
		}
		if next.kind != foreign {
			next.text, text, found = strings.Cut(text, "}")
			name, _, _ := strings.Cut(next.text, ":-")
			switch {
			case !found:
				return nil, errors.New(`a reference has no "}": close it, or write "$${" for a literal "${"`)
			case name == "" || hasControl(name):
				return nil, errors.New("a reference has no usable name: write it like ${env:NAME} or ${secret:NAME}")
			case strings.Contains(next.text, "${"):
				return nil, errors.New("a reference is inside another: give a plain default")
			}
		}
		pieces = append(pieces, piece{literal, before}, next)
	}
}

func hasForeignReference(text string) bool {
	pieces, _ := parseTemplate(text)
	for _, p := range pieces {
		if p.kind == foreign {
			return true
		}
	}
	return false
}
