package inputs

import (
	"os"
	"strings"
)

// nothing expands to no text, since no variable can be called "=". It keeps the
// registry from reading a leading "~" as the home folder, and a "$" before a
// reference as an escape.
const nothing = "${env:=:-}"

// Text is a value for the registry. It is escaped only as a whole, so that
// parts which are harmless alone cannot meet to form a reference.
type Text []part

type part struct {
	kind partKind
	text string
}

type partKind int

const (
	plain     partKind = iota
	reference          // written by Perch or the person, never by a publisher
	tilde              // the home folder at the start of a value, and "~" elsewhere
	home               // the home folder anywhere
)

// Plain is text that means only itself.
func Plain(text string) Text { return Text{{plain, text}} }

// Literal escapes a whole value, so that the registry expands nothing in it.
// Do not join its results: join with Text.
func Literal(text string) string { return Plain(text).String() }

// String is the text as the registry spells it.
func (t Text) String() string {
	var out, pending strings.Builder
	flush := func() {
		text := pending.String()
		if out.Len() == 0 && startsAtHome(text) {
			out.WriteString(nothing)
		}
		out.WriteString(strings.ReplaceAll(text, "${", "$${"))
		pending.Reset()
	}
	for i, p := range t {
		switch {
		case p.kind == reference:
			if strings.HasSuffix(pending.String(), "$") {
				// Only a default can end in "$" without escaping what follows.
				before := strings.TrimRight(pending.String(), "$")
				dollars := pending.String()[len(before):]
				pending.Reset()
				pending.WriteString(before)
				flush()
				out.WriteString(strings.TrimSuffix(nothing, "}") + dollars + "}")
			}
			flush()
			out.WriteString(p.text)
		case p.kind != plain && out.Len()+pending.Len() == 0 && startsAtHome("~"+t[i+1:].String()):
			out.WriteString("~")
		case p.kind == home:
			pending.WriteString(homeFolder())
		default:
			pending.WriteString(p.text)
		}
	}
	flush()
	return out.String()
}

func startsAtHome(text string) bool {
	return text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`)
}

func homeFolder() string {
	if dir, err := os.UserHomeDir(); err == nil {
		return dir
	}
	return "~"
}

// Substitute replaces each open+NAME+"}" in a template for which lookUp has a
// text. All else is plain. What it puts in is not searched again.
func Substitute(template, open string, lookUp func(name, before, after string) (Text, bool)) Text {
	var text Text
	for done, at := 0, 0; ; {
		length := strings.IndexByte(template[at:], '}')
		if length < 0 {
			return append(text, part{plain, template[done:]})
		}
		end := at + length
		if start := strings.LastIndex(template[at:end], open); start >= 0 {
			start += at
			if value, known := lookUp(template[start+len(open):end], template[:start], template[end+1:]); known {
				text = append(append(text, part{plain, template[done:start]}), value...)
				done = end + 1
			}
		}
		at = end + 1
	}
}
