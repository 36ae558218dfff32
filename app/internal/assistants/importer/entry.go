package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/app/internal/assistants"
	"perch/registry"
)

// entry is one of an app's servers on its way to being ours.
type entry struct {
	registry.Server
	app    assistants.App
	places assistants.Places
	unread []*node

	wasWrapped bool     // in mcp-remote
	spent      []string // the names in Env whose values went into the URL or a header

	notes      []string
	incomplete bool     // something that it needs could not carry over
	unfilled   []string // the values that the person has to replace
	err        error    // why it cannot be imported at all
}

var nameFault = regexp.MustCompile(`[/\pC]+|__+`)

func convert(places assistants.Places, from source, n *node) *entry {
	e := &entry{Server: registry.NewServer(n.name), app: from.app, places: places, unread: slices.Clone(n.children)}
	if n.kind != table {
		e.err = errors.New("it is not a server's settings: give it a command or a url")
		return e
	}
	for _, wrapper := range []string{"config", "transport", "command"} {
		if inner := n.at(wrapper); inner != nil && inner.kind == table {
			e.take(wrapper)
			e.unread = append(e.unread, inner.children...)
		}
	}
	e.Name = cmp.Or(e.Name, e.text(e.take("name")))
	e.readTarget()
	if e.err != nil {
		return e
	}
	e.unwrapShell()
	e.unwrapRemote()
	e.translateValues()
	e.readNamedVariables()
	e.readTimeouts()
	e.readSwitches()
	e.reportUnread()
	e.Enabled = e.Enabled && !e.incomplete && !from.turnsOff(n.name)

	name := strings.Trim(nameFault.ReplaceAllString(e.Name, "-"), " _-.")
	if e.Name == "" || name == "" {
		e.Name = guessName(e.URL, append([]string{e.Command}, e.Args...))
	} else if registry.ValidateName(e.Name) != nil {
		e.notef("renamed from %q, which cannot be a name in Perch", e.Name)
		e.Name = fmt.Sprintf("%.120s", name)
	}
	e.err = cmp.Or(e.err, e.Validate())
	return e
}

func (e *entry) notef(format string, args ...any) {
	e.notes = appendNew(e.notes, fmt.Sprintf(format, args...))
}

// lacksf notes what keeps the server from working as it did.
func (e *entry) lacksf(format string, args ...any) {
	e.incomplete = true
	e.notef(format, args...)
}

func (e *entry) failf(format string, args ...any) { e.err = cmp.Or(e.err, fmt.Errorf(format, args...)) }

// take returns the first of these keys that is there, and marks it as read.
func (e *entry) take(keys ...string) *node {
	for _, key := range keys {
		if n := tableOf("", e.unread...).at(key); n != nil {
			before := len(e.unread)
			e.unread = slices.DeleteFunc(e.unread, func(other *node) bool { return other.name == key })
			if before-len(e.unread) > 1 {
				e.notef("%s is given twice; the last one counts", key)
			}
			return n
		}
	}
	return nil
}

func (e *entry) text(n *node) string {
	switch {
	case n == nil:
		return ""
	case n.kind != scalar:
		e.failf("%s must be one value: correct it", cmp.Or(n.name, "each item of a list"))
	case isMangledPath(n.text):
		e.failf("%w", errBackslashes)
	}
	return n.text
}

func (e *entry) texts(n *node) (texts []string) {
	if n != nil && n.kind != list {
		e.failf(`%s must be a list: write it like ["one", "two"]`, n.name)
	}
	for _, item := range n.all() {
		texts = append(texts, e.text(item))
	}
	return texts
}

func (e *entry) pairs(n *node) (pairs map[string]string) {
	if n != nil && n.kind != table && (n.kind != list || len(n.children) > 0) {
		e.failf(`%s must be names with values: write it like {"NAME": "value"}`, n.name)
	}
	for _, pair := range n.all() {
		if _, twice := pairs[pair.name]; twice {
			e.notef("%s.%s is given twice; the last one counts", n.name, pair.name)
		}
		if pair.kind == null {
			e.notef("%s.%s has no value, and is left out", n.name, pair.name)
		} else {
			set(&pairs, pair.name, e.text(pair))
		}
	}
	return pairs
}

func set(pairs *map[string]string, name, value string) {
	if *pairs == nil {
		*pairs = map[string]string{}
	}
	(*pairs)[name] = value
}

func (e *entry) readTarget() {
	command := e.take("command", "cmd", "path")
	if command != nil && command.kind == list {
		if words := e.texts(command); len(words) > 0 {
			e.Command, e.Args = words[0], words[1:]
		}
	} else {
		e.Command = strings.TrimSpace(e.text(command))
	}
	e.Args = append(e.Args, e.texts(e.take("args"))...)
	e.Env, e.Cwd = e.pairs(e.take("env", "envs", "environment")), e.text(e.take("cwd"))
	e.Headers = e.pairs(e.take("http_headers", "headers"))

	spelled := e.text(e.take("type", "transport", "transportType", "transport_type"))
	if url := e.take("httpUrl", "serverUrl", "url", "uri"); url != nil {
		if e.URL = strings.TrimSpace(e.text(url)); url.name == "httpUrl" {
			spelled = "http"
		}
	}
	switch kind := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(spelled)); {
	case kind == "builtin" || kind == "platform":
		e.failf("it is built into the app")
	case e.Command == "" && e.URL == "" && (e.take("settings") != nil || e.take("source").is("extension")):
		e.failf("it belongs to an extension of the app, and has no command of its own")
	case e.Command == "" && e.URL == "":
		e.failf("it has no command and no url: give it one")
	case kind == "stdio" || kind == "local" || kind == "" && e.URL == "":
		e.Type = registry.Stdio
	case kind == "sse" || kind == "" && e.app.BareURLIsSSE:
		e.Type = registry.SSE
	case kind == "http" || kind == "streamablehttp" || kind == "streamable":
		e.Type = registry.StreamableHTTP
	case kind == "" || kind == "remote":
		e.Type = typeOfURL(e.URL)
	default:
		e.failf("Perch has no %.40q transport: use the server's stdio, HTTP or SSE form", spelled)
	}
}

// typeOfURL stands in for the apps' way of trying HTTP and then SSE.
func typeOfURL(url string) registry.Type {
	if path, _, _ := strings.Cut(url, "?"); strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse") {
		return registry.SSE
	}
	return registry.StreamableHTTP
}

// readNamedVariables reads the keys with which Codex and Goose name variables.
func (e *entry) readNamedVariables() {
	for _, item := range e.take("env_vars").all() {
		if name := e.text(cmp.Or(item.at("name"), item)); e.Env[name] == "" {
			set(&e.Env, name, reference(name))
		}
	}
	for _, name := range e.texts(e.take("env_keys")) {
		if e.URL == "" {
			set(&e.Env, name, reference(name))
		}
		if e.places.Getenv(name) == "" {
			e.unfilled = append(e.unfilled, reference(name))
			e.lacksf("the value of %s is in the app's own secret store: set that variable, or write the value in", name)
		}
	}
	if name := e.text(e.take("bearer_token_env_var")); name != "" {
		set(&e.Headers, "Authorization", "Bearer "+reference(name))
	}
	for header, name := range e.pairs(e.take("env_http_headers")) {
		set(&e.Headers, header, reference(name))
	}
}

func (e *entry) readTimeouts() {
	if timeout := e.take("timeout"); timeout != nil && timeout.kind == table {
		e.unread = append(e.unread, timeout.children...)
	} else {
		e.duration(&e.ReadTimeout, timeout, e.app.TimeoutUnit)
	}
	e.duration(&e.ConnectTimeout, e.take("startup", "startup_timeout_ms"), time.Millisecond)
	e.duration(&e.ConnectTimeout, e.take("startup_timeout_sec"), time.Second)
	e.duration(&e.ReadTimeout, e.take("execution"), time.Millisecond)
	e.duration(&e.ReadTimeout, e.take("tool_timeout_sec"), time.Second)
}

// duration guesses a unit that is 0, and says so.
func (e *entry) duration(target *time.Duration, n *node, unit time.Duration) {
	if n == nil {
		return
	}
	count, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
	if usable := err == nil && count >= 0.001 && count < 1e9; !usable {
		e.notef("%s is not a usable number, so Perch's default applies", n.name)
		return
	}
	guess := time.Second
	if count >= 1000 {
		guess = time.Millisecond
	}
	*target = max(time.Millisecond, time.Duration(count*float64(cmp.Or(unit, guess))).Round(time.Millisecond))
	if unit == 0 {
		e.notef("%s has no unit, and is taken as %v", n.name, *target)
	}
}

func (e *entry) readSwitches() {
	for _, key := range []string{"enabled", "disabled"} {
		n := e.take(key)
		if n != nil && !n.is("true") && !n.is("false") {
			e.lacksf("%s is neither true nor false", key)
		}
		e.Enabled = e.Enabled && !n.is(strconv.FormatBool(key == "disabled"))
	}
	e.DisabledTools = append(e.DisabledTools, e.texts(e.take("disabledTools", "disabled_tools", "excludeTools"))...)
	if only := e.take("includeTools", "enabled_tools", "available_tools", "include_tools"); only != nil && (only.kind == scalar || len(only.children) > 0) {
		e.lacksf("%s allows only some tools: list the others in disabled_tools", only.name)
	}
}

func (e *entry) reportUnread() {
	for _, n := range e.unread {
		isEmpty := n.is("false") || n.text == "" && len(n.children) == 0
		switch {
		case isEmpty || slices.Contains([]string{"name", "description", "source"}, n.name):
		case n.name == "envFile":
			e.lacksf("envFile does not carry over: copy that file's variables into env")
		case n.name == "headersHelper" || n.name == "bearer_token":
			e.lacksf("%s does not carry over: give the server its headers", n.name)
		default:
			e.notef("%s does not carry over", n.name)
		}
	}
}

func appendNew(to []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(to, item) {
			to = append(to, item)
		}
	}
	return to
}
