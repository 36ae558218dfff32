// Package commandline reads the command or address of a server as people type
// and paste it, and writes commands for them to read. It runs nothing.
package commandline

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/mattn/go-shellwords"
)

// The reasons why Split refuses a line. Each caller has its own words for the next step.
var (
	ErrUnfinished = errors.New("a quote is not closed, or the line ends in a backslash")
	ErrNeedsShell = errors.New("the line has an operator that only a shell knows")
)

var (
	localAddress = lazy(`^(localhost|127\.0\.0\.1|\[::1\]):\d+(/\S*)?$`)
	bareAddress  = lazy(`^([a-z0-9-]+\.)+[a-z]{2,}(:\d+)?(/\S*)?/(mcp|sse)/?$`)
	continuation = lazy("(\\\\|[ \t][\\^`])[ \t]*\r?\n")
	windowsPath  = lazy(`(^|[\s"'=])([a-zA-Z]:|\.{1,2}|%\w+%)\\|(^|\s)"?\\\\\w|\\[\w.-]+\.(exe|cmd|bat|js|py)\b`)
	// People copy a path like C:\Program Files\nodejs\node.exe without quotes.
	// A space belongs to such a path if a capital or a bracket follows it.
	windowsProgram = lazy(`^([a-zA-Z]:\\(?:[^:" ]| [\p{Lu}(])+?\.(?i:exe|cmd|bat))(\s|$)`)
)

// lazy spares an idle daemon the memory of a pattern that it never uses.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// AddScheme makes a URL of a server's address that was typed without its scheme.
func AddScheme(text string) (url string, isAddress bool) {
	switch {
	case localAddress().MatchString(text):
		return "http://" + text, true
	case bareAddress().MatchString(text):
		return "https://" + text, true
	}
	return "", false
}

// JoinContinued joins the lines that end in the continuation mark of sh, cmd or PowerShell.
func JoinContinued(text string) string { return continuation().ReplaceAllString(text, " ") }

// HasWindowsPath reports whether the backslashes in a line look like those of a path.
func HasWindowsPath(line string) bool { return windowsPath().MatchString(line) }

// Syntax says how to read a line.
type Syntax struct {
	// Windows takes a backslash and a dollar sign as themselves.
	Windows bool
	// Variable, if not nil, gives the text that stands for $NAME.
	Variable func(name string) string
}

// Split splits a line as a shell would, into the NAME=value words that lead it and the rest.
func (s Syntax) Split(line string) (env, words []string, err error) {
	const backslash = "\x00" // hides a Windows path's separators from the parser
	if s.Windows {
		line = strings.ReplaceAll(windowsProgram().ReplaceAllString(line, `"$1"$2`), `\`, backslash)
	}
	parser := shellwords.NewParser()
	parser.SetExcludeSeparators('(', ')')
	parser.ParseEnv, parser.Getenv = s.Variable != nil && !s.Windows, s.Variable
	env, words, err = parser.ParseWithEnvs(line)
	switch {
	case err != nil:
		return nil, nil, ErrUnfinished
	case parser.Position >= 0:
		return nil, nil, ErrNeedsShell
	}
	for _, list := range [][]string{env, words} {
		for i := range list {
			list[i] = strings.ReplaceAll(list[i], backslash, `\`)
		}
	}
	return env, words, nil
}
