package trytool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Past these, a form is no help, and slow to draw.
const (
	maxFields  = 100
	maxChoices = 300
	maxItems   = 100
	maxHops    = 8 // references may form a circle
)

// property is one argument of a tool.
type property struct {
	name, title, description string
	required                 bool
	preset                   gjson.Result // its default
	schema                   gjson.Result // resolved
	kind                     string       // "" unless it has a single type
	ofStrings                bool
}

// properties lists a schema's arguments in its order. ok is false if only JSON can express them.
func properties(inputSchema []byte) (list []property, ok bool) {
	root := gjson.ParseBytes(inputSchema)
	object := resolve(root, root)
	required := object.Get("required").Array()
	for name, outer := range object.Get("properties").ForEach {
		if len(list) == maxFields {
			return nil, false
		}
		inner := resolve(root, outer)
		list = append(list, property{
			name:        name.Str,
			title:       cmp.Or(outer.Get("title").Str, name.Str),
			description: cmp.Or(outer.Get("description").Str, inner.Get("description").Str),
			required:    slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }),
			preset:      gjson.Parse(cmp.Or(outer.Get("default").Raw, inner.Get("default").Raw)),
			schema:      inner,
			kind:        kindOf(inner),
			ofStrings:   kindOf(resolve(root, inner.Get("items"))) == "string",
		})
	}
	openEnded := slices.ContainsFunc([]string{"anyOf", "oneOf", "allOf", "patternProperties"}, func(key string) bool { return object.Get(key).Exists() })
	return list, len(list) > 0 || !openEnded && !object.Get("additionalProperties").IsObject()
}

// resolve follows local references, and sees through "this or null", which is how generators write "optional".
func resolve(root, schema gjson.Result) gjson.Result {
	for range maxHops {
		if pointer, local := strings.CutPrefix(schema.Get("$ref").Str, "#/"); local {
			schema = root
			for step := range strings.SplitSeq(pointer, "/") {
				schema = schema.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(step)))
			}
			continue
		}
		options := slices.Concat(schema.Get("anyOf").Array(), schema.Get("oneOf").Array(), schema.Get("allOf").Array())
		options = slices.DeleteFunc(options, func(option gjson.Result) bool { return option.Get("type").Str == "null" })
		if len(options) != 1 || schema.Get("type").Exists() {
			break
		}
		schema = options[0]
	}
	return schema
}

func kindOf(schema gjson.Result) string {
	kinds := slices.DeleteFunc(schema.Get("type").Array(), func(kind gjson.Result) bool { return kind.Str == "null" })
	if len(kinds) != 1 {
		return ""
	}
	return kinds[0].Str
}
