package transport

import (
	"bytes"
	"encoding/json"
	"slices"
	"unicode/utf8"
)

// Object is a JSON object whose members keep their order and their bytes.
// Its methods never change it, so objects can share members freely.
type Object []Member

// Member is one key of an Object, with its value as valid JSON.
type Member struct {
	Key   string
	Value json.RawMessage
}

// ParseObject splits an object into its members. Anything else gives nil, as do more than 100,000.
func ParseObject(data []byte) Object {
	s := scanner{data: data}
	if s.peek() != '{' {
		return nil
	}
	object, err := s.members()
	if err != nil || s.end() != nil {
		return nil
	}
	return object
}

// ParseArray splits an array into its items. Anything else gives nil, as do more than 100,000.
func ParseArray(data []byte) []json.RawMessage {
	s := scanner{data: data}
	if s.peek() != '[' {
		return nil
	}
	items := []json.RawMessage{}
	err := s.sequence(']', func() error {
		if len(items) == maxParts {
			return errTooWide
		}
		item, err := s.value()
		items = append(items, item)
		return err
	})
	if err != nil || s.end() != nil {
		return nil
	}
	return items
}

func (s *scanner) members() (Object, error) {
	object := make(Object, 0, 4)
	err := s.object(func(key []byte) error {
		if len(object) == maxParts {
			return errTooWide
		}
		value, err := s.value()
		object = append(object, Member{Unquote(key), value})
		return err
	})
	return object, err
}

// Get returns a member's value, or nil. Of a repeated key the last one counts,
// as it does for JSON parsers generally.
func (o Object) Get(key string) json.RawMessage {
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].Key == key {
			return o[i].Value
		}
	}
	return nil
}

// Has reports whether a member is there and is not null.
func (o Object) Has(key string) bool {
	value := o.Get(key)
	return value != nil && string(value) != "null"
}

// Flag reports whether a member is true.
func (o Object) Flag(key string) bool { return string(o.Get(key)) == "true" }

// Text returns a member that is a string, or "".
func (o Object) Text(key string) string { return Unquote(o.Get(key)) }

// Object returns a member that is an object, or nil.
func (o Object) Object(key string) Object { return ParseObject(o.Get(key)) }

// With returns a copy in which key has this value, once, in its old place. A
// nil value removes the key.
func (o Object) With(key string, value json.RawMessage) Object {
	changed := make(Object, 0, len(o)+1)
	for _, member := range o {
		if member.Key != key {
			changed = append(changed, member)
		} else if value != nil {
			changed, value = append(changed, Member{key, value}), nil
		}
	}
	if value != nil {
		changed = append(changed, Member{key, value})
	}
	return changed
}

// WithText is With for a string.
func (o Object) WithText(key, text string) Object { return o.With(key, Quote(text)) }

// Without returns the object less these keys.
func (o Object) Without(keys ...string) Object {
	unwanted := func(member Member) bool { return slices.Contains(keys, member.Key) }
	if !slices.ContainsFunc(o, unwanted) {
		return o
	}
	return slices.DeleteFunc(slices.Clone(o), unwanted)
}

// JSON encodes the object.
func (o Object) JSON() json.RawMessage {
	e := encoder{pending: make([]byte, 0, o.size())}
	e.object(o)
	return e.pending
}

// size is that of the encoding, if no key needs escapes.
func (o Object) size() int {
	size := len("{}")
	for _, member := range o {
		size += len(member.Key) + len(`"":,`) + len(member.Value)
	}
	return size
}

// JoinArray encodes items, each valid JSON, as an array.
func JoinArray(items []json.RawMessage) json.RawMessage {
	size := len("[]")
	for _, item := range items {
		size += len(item) + len(",")
	}
	array := append(make([]byte, 0, size), '[')
	for i, item := range items {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, item...)
	}
	return append(array, ']')
}

// Quote encodes a string as JSON.
func Quote(text string) json.RawMessage { return appendQuoted(make([]byte, 0, len(text)+2), text) }

func appendQuoted(out []byte, text string) []byte {
	start := len(out) + 1
	out = append(append(out, '"'), text...)
	if plainPrefix(out[start:]) == len(text) && utf8.ValidString(text) {
		return append(out, '"')
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(out[:start-1], quoted...)
}

// Unquote decodes a JSON string. Anything else gives "".
func Unquote(value json.RawMessage) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	var text string
	_ = json.Unmarshal(value, &text)
	return text
}
