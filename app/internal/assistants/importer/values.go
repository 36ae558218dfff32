package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"perch/app/internal/assistants"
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
