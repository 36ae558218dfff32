package catalog

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"perch/app/control"
	"perch/app/internal/inputs"
)

// Recipe is one way to run an entry, short of the person's answers.
type Recipe struct {
	Name        string // a valid name for the server
	Title       string
	Description string
	Version     string
	Deprecated  bool
	Kind        string // "npm", "pypi", "oci", "remote" or "mcpb"

	// A bundle declares its own inputs and command, so these are all that its recipe has.
	BundleURL, BundleSHA256 string

	way                        way
	inputs                     []control.Input
	url                        slot
	runtime, arguments, values []slot // values are the environment or the headers
}

// slot is a field whose inputs have their keys.
type slot struct {
	field
	key  string            // if the whole value is asked for
	keys map[string]string // otherwise, by the name of each variable that is
}

func newRecipe(e entry, w way) *Recipe {
	namespace, short, _ := strings.Cut(e.Name, "/")
	r := &Recipe{
		Name:  inputs.ServerName(short, e.Title, namespace[strings.LastIndex(namespace, ".")+1:]),
		Title: cmp.Or(e.Title, e.Name), Description: e.Description, Version: string(e.Version), Deprecated: e.Deprecated,
		Kind: w.Kind, way: w,
	}
	switch {
	case w.remote != nil:
		r.url = r.declareVariables(field{Value: inputs.Scalar(w.remote.URL), Variables: w.remote.neededVariables()}, true)
		r.values = r.declare(w.remote.Headers)
	case w.Kind == "mcpb":
		r.BundleURL, r.BundleSHA256 = w.pack.Identifier, strings.ToLower(w.pack.SHA256)
	default:
		r.Version = cmp.Or(string(w.pack.Version), r.Version)
		r.runtime = r.declare(withoutOwnArguments(w.Kind, w.pack.RuntimeArguments))
		r.arguments = r.declare(w.pack.PackageArguments)
		r.values = r.declare(w.pack.Environment)
	}
	return r
}

// Inputs are what the entry asks the person for.
func (r *Recipe) Inputs() []control.Input { return slices.Clone(r.inputs) }

// neededVariables marks those in the host as required, since without them the URL is another one.
func (r remote) neededVariables() map[string]field {
	host, _, _ := strings.Cut(strings.Replace(r.URL, "://", "", 1), "/")
	variables := map[string]field{}
	for name, variable := range r.Variables {
		variable.Required = variable.Required || strings.Contains(host, "{"+name+"}")
		variables[name] = variable
	}
	return variables
}

// withoutOwnArguments drops what Perch gives the runtime anyway, and many entries repeat.
func withoutOwnArguments(kind string, fields []field) []field {
	own := map[string][]string{"npm": {"-y", "--yes"}, "oci": {"run", "-i", "--interactive", "--rm"}}[kind]
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		if f.isNamed() {
			return slices.Contains(own, f.Name)
		}
		return slices.Contains(own, string(f.Value))
	})
}

func (f field) isNamed() bool { return f.Type == "named" && f.Name != "" }

// isBareFlag reports whether a named argument gives no sign of taking a value.
func (f field) isBareFlag() bool {
	return f.isNamed() && reflect.DeepEqual(f, field{Type: f.Type, Name: f.Name})
}

func (r *Recipe) declare(fields []field) (slots []slot) {
	for _, f := range fields {
		switch {
		case f.Value != "":
			// Many secret headers are "Bearer {key}" with no variable declared, which as written is of no use.
			slots = append(slots, r.declareVariables(f, f.Secret && len(f.Variables) == 0))
		case f.isBareFlag():
			slots = append(slots, slot{field: f})
		default:
			in := f.input(cmp.Or(strings.TrimLeft(f.Name, "-"), f.ValueHint, "argument"))
			slots = append(slots, slot{field: f, key: r.add(in)})
		}
	}
	return slots
}

func (r *Recipe) declareVariables(f field, askUndeclared bool) slot {
	var names []string
	inputs.Substitute(string(f.Value), "{", func(name, _, _ string) (inputs.Text, bool) {
		variable, declared := f.Variables[name]
		if (declared || askUndeclared && isPlain(name, "_-")) && variable.Value == "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return nil, false
	})
	s := slot{field: f, keys: map[string]string{}}
	for _, name := range names {
		variable, declared := f.Variables[name]
		in := variable.input(name)
		in.Description, in.Secret = cmp.Or(in.Description, f.Description), in.Secret || f.Secret
		in.Required = in.Required || f.Required && len(names) == 1 || !declared && !f.Secret
		in.Repeated = f.Repeated && len(names) == 1
		// A variable that is declared alike in two places is asked for once.
		if slices.ContainsFunc(r.inputs, func(other control.Input) bool { return reflect.DeepEqual(in, other) }) {
			s.keys[name] = in.Key
		} else {
			s.keys[name] = r.add(in)
		}
	}
	return s
}

func (f field) input(name string) control.Input {
	in := control.Input{
		Key: strings.ReplaceAll(name, "=", "-"), Title: name, Description: f.Description, Placeholder: string(f.Placeholder),
		Choices: inputs.Strings(f.Choices), Format: control.TextInput, Required: f.Required, Secret: f.Secret, Repeated: f.Repeated,
	}
	if format := control.InputFormat(f.Format); format == control.NumberInput || format == control.BooleanInput || format == control.PathInput {
		in.Format = format
	}
	if f.Default != "" {
		in.Default = []string{string(f.Default)}
	}
	return in
}

// add declares an input, and returns the free key that it got.
func (r *Recipe) add(in control.Input) string {
	base := in.Key
	for n := 2; slices.ContainsFunc(r.inputs, func(other control.Input) bool { return other.Key == in.Key }); n++ {
		in.Key = fmt.Sprintf("%s-%d", base, n)
	}
	r.inputs = append(r.inputs, in)
	return in.Key
}
