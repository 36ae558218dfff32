package configfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"perch/app/internal/assistants"
)

// Entry is a server, given by a command or by a URL.
type Entry struct {
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
}

func (e Entry) equal(o Entry) bool {
	return e.Command == o.Command && e.URL == o.URL && slices.Equal(e.Args, o.Args) &&
		maps.Equal(e.Env, o.Env) && maps.Equal(e.Headers, o.Headers)
}

// field is a key with either a value or fields. Values are spelled as JSON, which TOML and YAML read too.
type field struct {
	key, value string
	fields     []field
}

// spell lays an entry out in the app's shape.
func spell(app assistants.App, name string, e Entry) ([]field, error) {
	shape := app.Stdio
	switch {
	case name == "":
		return nil, errors.New("an entry needs a name")
	case (e.Command == "") == (e.URL == ""), e.URL != "" && len(e.Args)+len(e.Env) > 0, e.URL == "" && len(e.Headers) > 0:
		return nil, errors.New("an entry needs either a command with its arguments and environment, or a URL with its headers")
	case e.URL != "" && app.HTTP.Target == "":
		return nil, fmt.Errorf("%s takes no URL in its config; connect it by command instead", app.Name)
	case e.URL != "":
		shape = app.HTTP
	}
	if err := refuseVariables(app, e); err != nil {
		return nil, err
	}
	var fields []field
	add := func(key, value string) { fields = append(fields, field{key: key, value: value}) }
	addMap := func(key string, values map[string]string) {
		group := field{key: key}
		for _, k := range slices.Sorted(maps.Keys(values)) {
			group.fields = append(group.fields, field{key: k, value: quote(values[k])})
		}
		if group.fields != nil {
			fields = append(fields, group)
		}
	}
	for _, fixed := range shape.Fixed {
		add(fixed.Key, fixed.Value)
	}
	if shape.NameKey != "" {
		add(shape.NameKey, quote(name))
	}
	switch {
	case e.URL != "":
		add(shape.Target, quote(e.URL))
		addMap(shape.Rest, e.Headers)
	case shape.Rest == "":
		add(shape.Target, list(append([]string{e.Command}, e.Args...)))
	default:
		add(shape.Target, quote(e.Command))
		add(shape.Rest, list(e.Args))
	}
	addMap(shape.Env, e.Env)
	return fields, nil
}

var variables = map[assistants.Syntax]*regexp.Regexp{
	assistants.Braced:     regexp.MustCompile(`\$\{[^}]+\}`),
	assistants.Bare:       regexp.MustCompile(`\$\w+`),
	assistants.Prefixed:   regexp.MustCompile(`\$\{[^}]+\}`),
	assistants.Dollarless: regexp.MustCompile(`\{(env|file):[^}]+\}`),
}

func refuseVariables(app assistants.App, e Entry) error {
	values := slices.Concat([]string{e.Command, e.URL}, e.Args, slices.Sorted(maps.Values(e.Env)), slices.Sorted(maps.Values(e.Headers)))
	for _, value := range values {
		for syntax, pattern := range variables {
			if found := pattern.FindString(value); found != "" && app.Variables&syntax != 0 {
				return fmt.Errorf("%s would expand %q as a variable; use a path or value without it", app.Name, found)
			}
		}
	}
	return nil
}

func read(app assistants.App, value any) (e Entry) {
	fields, _ := value.(object)
	if words := texts(fields[app.Stdio.Target]); len(words) > 0 {
		e.Command, e.Args = words[0], slices.Concat(words[1:], texts(fields[app.Stdio.Rest]))
	}
	e.URL, _ = fields[app.HTTP.Target].(string)
	e.Env, e.Headers = textMap(at(fields, app.Stdio.Env)), textMap(at(fields, app.HTTP.Rest))
	return e
}

func texts(value any) (words []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			words = append(words, fmt.Sprint(item))
		}
	}
	return words
}

func textMap(values object) map[string]string {
	if len(values) == 0 {
		return nil
	}
	result := map[string]string{}
	for key, value := range values {
		if value != nil {
			result[key] = fmt.Sprint(value)
		}
	}
	return result
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

func list(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var (
	bareKey = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	keyword = regexp.MustCompile(`^(?i:true|false|null)$`)
)

func (f file) key(name string) string {
	if f.app.Format > assistants.JSONC && bareKey.MatchString(name) && !keyword.MatchString(name) {
		return name
	}
	return quote(name)
}

// inline writes a field on one line.
func (f file) inline(item field) string {
	if item.value == "" {
		parts := make([]string, len(item.fields))
		for i, inner := range item.fields {
			parts[i] = f.inline(inner)
		}
		item.value = "{ " + strings.Join(parts, ", ") + " }"
	}
	if f.app.Format == assistants.TOML {
		return f.key(item.key) + " = " + item.value
	}
	return f.key(item.key) + ": " + item.value
}
