package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const headerAnnotation = "x-mcp-header"

// HeaderParams are the parameters of a tool that a modern HTTP request repeats
// in Mcp-Param headers.
type HeaderParams []headerParam

type headerParam struct {
	header string
	path   []string
}

// ParseHeaderParams finds the x-mcp-header annotations of an input schema, and
// reports one that breaks the specification's rules.
func ParseHeaderParams(schema json.RawMessage) (HeaderParams, error) {
	if !bytes.Contains(schema, []byte(headerAnnotation)) {
		return nil, nil
	}
	var params HeaderParams
	if err := params.collect(schema, nil, true); err != nil {
		return nil, err
	}
	return params, nil
}

// collect walks a schema. Only one that is reached through "properties" alone may be annotated.
func (p *HeaderParams) collect(schema json.RawMessage, path []string, reachable bool) error {
	if !bytes.Contains(schema, []byte(headerAnnotation)) {
		return nil
	}
	var errs []error
	for _, item := range ParseArray(schema) {
		errs = append(errs, p.collect(item, path, false))
	}
	object := ParseObject(schema)
	for _, member := range object {
		switch member.Key {
		case headerAnnotation:
			errs = append(errs, p.add(object, path, reachable))
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			for _, named := range ParseObject(member.Value) {
				errs = append(errs, p.collect(named.Value, append(slices.Clip(path), named.Key), reachable && member.Key == "properties"))
			}
		case "const", "default", "enum", "examples": // data, not schemas
		default:
			errs = append(errs, p.collect(member.Value, path, false))
		}
	}
	return errors.Join(errs...)
}

func (p *HeaderParams) add(schema Object, path []string, reachable bool) error {
	name := schema.Text(headerAnnotation)
	header := http.CanonicalHeaderKey("Mcp-Param-" + name)
	var fault string
	switch {
	case !reachable || len(path) == 0:
		fault = `is not on a plain property`
	case !httpguts.ValidHeaderFieldName(name):
		fault = "is not a header name"
	case !isPrimitive(schema.Get("type")):
		fault = "is not on a string, integer or boolean"
	case slices.ContainsFunc(*p, func(other headerParam) bool { return other.header == header }):
		fault = "is used twice"
	default:
		*p = append(*p, headerParam{header, path})
		return nil
	}
	return fmt.Errorf("%s %s %s", headerAnnotation, schema.Get(headerAnnotation), fault)
}

func isPrimitive(schemaType json.RawMessage) bool {
	if options := ParseArray(schemaType); len(options) > 0 {
		return !slices.ContainsFunc(options, func(option json.RawMessage) bool { return !isPrimitive(option) && Unquote(option) != "null" })
	}
	return slices.Contains([]string{"string", "integer", "boolean"}, Unquote(schemaType))
}

// value returns the argument as a header spells it, if the call has it.
func (p headerParam) value(arguments json.RawMessage) (text string, isNumber, present bool) {
	for _, key := range p.path {
		arguments = ParseObject(arguments).Get(key)
	}
	if arguments == nil || strings.IndexByte("n{[", arguments[0]) >= 0 {
		return "", false, false
	}
	if arguments[0] == '"' {
		return Unquote(arguments), false, true
	}
	return plainNumber(string(arguments)), arguments[0] != 't' && arguments[0] != 'f', true
}

// plainNumber spells 42.0 and 4.2e1 as 42.
func plainNumber(text string) string {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return strconv.FormatInt(int64(n), 10)
	}
	return text
}

// Header returns the headers for a call with these arguments.
func (p HeaderParams) Header(arguments json.RawMessage) http.Header {
	var header http.Header
	for _, param := range p {
		if text, _, present := param.value(arguments); present {
			if header == nil {
				header = http.Header{}
			}
			header.Set(param.header, encodeHeader(text))
		}
	}
	return header
}

// Check reports how a request's headers differ from its arguments.
func (p HeaderParams) Check(header http.Header, arguments json.RawMessage) error {
	for _, param := range p {
		text, isNumber, present := param.value(arguments)
		got := header.Values(param.header)
		switch {
		case !present && len(got) > 0:
			return fmt.Errorf("the %s header mirrors an argument that the call does not have", param.header)
		case !present, isNumber && len(got) == 1 && plainNumber(got[0]) == text:
		default:
			if err := checkHeader(header, param.header, text, true); err != nil {
				return err
			}
		}
	}
	return nil
}
