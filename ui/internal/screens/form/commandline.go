package form

import (
	"errors"
	"regexp"
	"runtime"
	"strings"

	"fyne.io/fyne/v2/lang"
	"github.com/mattn/go-shellwords"
)

// launch is what the first field says: an address, or a program with what it is given.
type launch struct {
	url     string
	program string
	args    []string
	env     []string // NAME=value
}

var (
	withScheme   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)
	localAddress = regexp.MustCompile(`^(localhost|127\.0\.0\.1|\[::1\]):\d+(/\S*)?$`)
	bareAddress  = regexp.MustCompile(`^([a-z0-9-]+\.)+[a-z]{2,}(:\d+)?(/\S*)?/(mcp|sse)/?$`)

	continuation = regexp.MustCompile("(\\\\|[ \t][\\^`])[ \t]*\r?\n")
	windowsPath  = regexp.MustCompile(`(^|[\s"'=])([a-zA-Z]:|\.{1,2}|%\w+%)\\|(^|\s)"?\\\\\w|\\[\w.-]+\.(exe|cmd|bat|js|py)\b`)
	// People copy a path like C:\Program Files\nodejs\node.exe without quotes.
	// A space belongs to such a path if a capital or a bracket follows it.
	windowsProgram = regexp.MustCompile(`^([a-zA-Z]:\\(?:[^:" ]| [\p{Lu}(])+?\.(?i:exe|cmd|bat))(\s|$)`)
	plainWord      = regexp.MustCompile(`^[^\s"'\x60\\;&|<>$=]*$`)
)

// oneLine joins the lines of a command as a README prints it.
func oneLine(text string) string {
	return strings.TrimPrefix(strings.TrimSpace(continuation.ReplaceAllString(text, " ")), "$ ")
}

func parseLaunch(text string) (launch, error) {
	text = oneLine(text)
	switch bare := strings.Trim(text, `"'<>`); {
	case withScheme.MatchString(bare):
		return launch{url: bare}, nil
	case localAddress.MatchString(bare):
		return launch{url: "http://" + bare}, nil
	case bareAddress.MatchString(bare):
		return launch{url: "https://" + bare}, nil
	}
	return parseCommand(text)
}

// parseCommand splits a line as a shell would, and runs nothing. $NAME becomes Perch's ${env:NAME}.
func parseCommand(line string) (launch, error) {
	const backslash = "\x00" // hides a Windows path's separators from the parser
	windows := runtime.GOOS == "windows" || windowsPath.MatchString(line)
	if windows {
		line = strings.ReplaceAll(windowsProgram.ReplaceAllString(line, `"$1"$2`), `\`, backslash)
	}
	parser := shellwords.NewParser()
	parser.SetExcludeSeparators('(', ')')
	parser.ParseEnv, parser.Getenv = !windows, func(name string) string { return "${env:" + name + "}" }
	env, words, err := parser.ParseWithEnvs(line)
	switch {
	case err != nil:
		return launch{}, errors.New(lang.L("A quote is not closed, or the line ends in a backslash. Complete the command."))
	case parser.Position >= 0:
		return launch{}, errors.New(lang.L("Perch runs one program, without a shell. Put any part that has & | ; < or > in quotes."))
	case len(words) == 0 || words[0] == "":
		return launch{}, errors.New(lang.L("Enter the command that starts the server, or its URL."))
	}
	for _, list := range [][]string{env, words} {
		for i := range list {
			list[i] = strings.ReplaceAll(list[i], backslash, `\`)
		}
	}
	return launch{program: words[0], args: words[1:], env: env}, nil
}

// quoteProgram writes a program's path so that parseCommand reads it as one word.
func quoteProgram(program string) string {
	if plainWord.MatchString(program) {
		return program
	}
	if parsed, err := parseCommand(program); err == nil && parsed.program == program {
		return program
	}
	return "'" + strings.ReplaceAll(program, "'", `'"'"'`) + "'"
}
