package importer

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"perch/app/internal/assistants"
	"perch/registry"
)

var (
	anyReference = regexp.MustCompile(`\$\{[^{}]*\}|\$\{|\{(env|file):[^{}]*\}|\$[A-Za-z_]\w*|%[A-Za-z_]\w+%`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*(:-.*)?$`)
	editorsOwn   = regexp.MustCompile(`^((input|file|config|command):|workspace(Folder|Root)|(cwd|file|relativeFile|execPath)$|CLAUDE_(PLUGIN|PROJECT)_)`)
	bracketed    = regexp.MustCompile(`<[A-Za-z][\w ./-]*>`)
	placeholder  = regexp.MustCompile(`(?i)` + bracketed.String() + `|(^|[\s=:/-])your[-_ ][\w -]*(key|token|secret|password|id|here|url|name)\b|[-_]here$|^(/|[a-z]:\\)(absolute[/\\])?path[/\\]to[/\\]|^(replace|change)[-_]?me$|(^|[-_ ])x{4,}$`)
	plainBraced  = regexp.MustCompile(`\$\{\w+\}`)
)

func reference(name string) string { return "${env:" + name + "}" }

func escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// translateValues rewrites the app's variables as ours.
func (e *entry) translateValues() {
	syntax, inCommand := e.app.Variables, e.app.Variables
	if e.app.LiteralCommand {
		inCommand = 0
		e.URL = e.fillFromEnv(e.URL)
		for name, value := range e.Headers {
			e.Headers[name] = e.fillFromEnv(value)
		}
	}
	if e.URL != "" {
		for _, name := range slices.Sorted(maps.Keys(e.Env)) {
			if !slices.Contains(e.spent, name) {
				e.notef("a URL takes no env, so %s is left out", name)
			}
		}
		e.Env = nil
	}
	if e.wasWrapped {
		syntax |= assistants.Braced
	}
	e.Command, e.Cwd, e.URL = e.translate("command", e.Command, inCommand), e.translate("cwd", e.Cwd, syntax), e.translate("url", e.URL, syntax)
	for i, arg := range e.Args {
		e.Args[i] = e.translate("args", arg, inCommand)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		e.Env[name] = e.translate("env."+name, e.Env[name], inCommand)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		e.Headers[name] = e.translate("headers."+name, e.Headers[name], syntax)
	}
	isRelative := func(path string) bool {
		return path == "." || strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../")
	}
	if isRelative(e.Cwd) || e.Cwd == "" && (isRelative(e.Command) || slices.ContainsFunc(e.Args, isRelative)) {
		e.notef("it has a relative path: set cwd to the folder that is meant")
	}
}

func (e *entry) translate(key, text string, syntax assistants.Syntax) string {
	var out strings.Builder
	var unfilled []string
	done := 0
	for _, at := range anyReference.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		out.WriteString(text[done:at[0]])
		ours, carries := e.ours(found, syntax, at[0] == 0)
		if !carries || strings.HasPrefix(ours, "${") && strings.HasSuffix(out.String(), "$") {
			unfilled = append(unfilled, found)
		}
		out.WriteString(ours)
		done = at[1]
	}
	out.WriteString(text[done:])
	if len(unfilled) > 0 {
		e.lacksf("%s has %s, which only the app can fill in: write the value in its place", key, strings.Join(unfilled, " and "))
	} else if placeholder.MatchString(anyReference.ReplaceAllString(text, "")) && !strings.Contains(text, "</") {
		e.lacksf("%s looks like an unfilled placeholder: write the real value in its place", key)
	} else {
		return out.String()
	}
	e.unfilled = append(e.unfilled, out.String())
	return out.String()
}

// ours spells one match of anyReference for the registry.
func (e *entry) ours(found string, syntax assistants.Syntax, leads bool) (text string, carries bool) {
	has := func(wanted assistants.Syntax) bool { return syntax&wanted != 0 }
	inner := strings.Trim(found, "${}%")
	name, isPrefixed := strings.CutPrefix(inner, "env:")
	switch isBraced := strings.HasPrefix(found, "${"); {
	case found[0] == '{' && has(assistants.Dollarless):
		if !isPrefixed {
			return found, false
		}
		return reference(name), true
	case found[0] == '%' && has(assistants.Bare) && e.places.OS == "windows" && e.URL == "",
		found[0] == '$' && !isBraced && has(assistants.Bare):
		return reference(name), true
	case !isBraced:
	case has(assistants.Prefixed) && inner == "userHome" && leads:
		return "~", true
	case has(assistants.Prefixed) && inner == "userHome":
		return escape(e.places.Home), true
	case has(assistants.Prefixed) && (inner == "/" || inner == "pathSeparator"):
		if e.places.OS == "windows" {
			return `\`, true
		}
		return "/", true
	case has(assistants.Prefixed|assistants.Braced) && editorsOwn.MatchString(inner):
		return found, false
	case has(assistants.Prefixed) && isPrefixed && name != "", has(assistants.Braced) && variableName.MatchString(inner):
		return reference(strings.TrimPrefix(found[2:len(found)-1], "env:")), true
	}
	return escape(found), true
}

// fillFromEnv replaces ${X} by the entry's own variable, as mcp-remote and Goose do.
func (e *entry) fillFromEnv(text string) string {
	return anyReference.ReplaceAllStringFunc(text, func(found string) string {
		name := strings.Trim(found, "${}")
		if value, ok := e.Env[name]; ok && (plainBraced.MatchString(found) || e.app.LiteralCommand) {
			e.spent = append(e.spent, name)
			return value
		}
		return found
	})
}

// unwrapShell splits a whole line given as the command, and removes `cmd /c` before a launcher.
func (e *entry) unwrapShell() {
	first, _, hasSpace := strings.Cut(strings.TrimSpace(e.Command), " ")
	isLine := hasSpace && (!strings.ContainsAny(first, `/\$`) || slices.Contains(launchers, programName(first)))
	if _, err := os.Stat(e.Command); isLine && err != nil {
		if words, err := splitWords(e.Command, false); err == nil {
			e.Command, e.Args = words[0], append(words[1:], e.Args...)
		}
	}
	if programName(e.Command) != "cmd" || len(e.Args) < 2 || !strings.EqualFold(e.Args[0], "/c") {
		return
	}
	words := e.Args[1:]
	if len(words) == 1 {
		words, _ = splitWords(words[0], false) // a line that needs the shell gives none
	}
	needsShell := func(word string) bool {
		return slices.Contains([]string{"&", "&&", "|", "||", "<", ">"}, word) || strings.Count(word, "%") > 1 && !address.MatchString(word)
	}
	if len(words) > 0 && slices.Contains(launchers, programName(words[0])) && !slices.ContainsFunc(words, needsShell) {
		e.Command, e.Args = words[0], words[1:]
	}
}

// unwrapRemote turns an mcp-remote bridge into a link of our own.
func (e *entry) unwrapRemote() {
	words := append([]string{programName(e.Command)}, e.Args...)
	start := slices.IndexFunc(words, func(word string) bool { return !slices.Contains(launchers, word) && !strings.HasPrefix(word, "-") })
	if start < 0 || words[start] != "mcp-remote" && !strings.HasPrefix(words[start], "mcp-remote@") {
		return
	}
	link := *e
	link.Command, link.Args, link.Cwd, link.Type, link.wasWrapped = "", nil, "", "", true
	for rest := words[start+1:]; len(rest) > 0; rest = rest[1:] {
		switch word := rest[0]; {
		case slices.Contains([]string{"--allow-http", "--debug", "--silent"}, word):
		case word == "--header" && len(rest) > 1:
			rest = rest[1:]
			name, value, _ := strings.Cut(link.fillFromEnv(rest[0]), ":")
			set(&link.Headers, strings.TrimSpace(name), strings.TrimSpace(value))
		case word == "--transport" && len(rest) > 1:
			rest = rest[1:]
			if strings.HasPrefix(rest[0], "sse") {
				link.Type = registry.SSE
			} else if rest[0] == "http-only" {
				link.Type = registry.StreamableHTTP
			}
		case word == "--ignore-tool" && len(rest) > 1:
			rest = rest[1:]
			link.DisabledTools = append(link.DisabledTools, rest[0])
		case strings.HasPrefix(word, "-") || link.URL != "": // the second is a port for signing in
			e.notef("mcp-remote stays, since it has options that a direct link lacks")
			return
		default:
			link.URL = link.fillFromEnv(word)
		}
	}
	if link.URL == "" {
		return
	}
	if link.Type == "" {
		link.Type = typeOfURL(link.URL)
	}
	*e = link
	e.notef("linked directly, without mcp-remote")
	if len(e.Headers) == 0 {
		e.notef("if mcp-remote signed in through a browser, that sign-in does not carry over")
	}
}
