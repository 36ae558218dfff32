package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/registry"
)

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
