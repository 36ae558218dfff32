package registry

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"perch/internal/names"
)

// field is a part of a struct that a key of the file fills.
type field interface {
	read(*document, *node) error
	value() value
	check() error
}

// text reads any scalar as it was spelled, so 2.10 stays "2.10".
func (d *document) text(n *node) (string, error) {
	switch {
	case n.kind == unstable.Table:
		return "", errors.New("expected one value, not a table: put a name that has dots in quotes")
	case n.kind == unstable.Array || n.kind == unstable.ArrayTable:
		return "", errors.New("expected one value, not a list: remove the brackets")
	case n.kind == unstable.String && isMangledPath(d.source(n.span)):
		return "", errors.New(useSingleQuotes)
	}
	return n.text, nil
}

// partError blames one item of a list or table, which has a line of its own.
type partError struct {
	error
	part *node
}

type textField struct {
	target *string
	rule   func(string) error
}

func (f textField) read(d *document, n *node) (err error) {
	*f.target, err = d.text(n)
	return err
}
func (f textField) value() value { return scalar(quote(*f.target)) }
func (f textField) check() error { return f.rule(*f.target) }

type choiceField[T ~string] struct {
	target  *T
	choices []T
}

func oneOf[T ~string](target *T, choices ...T) field { return choiceField[T]{target, choices} }

func (f choiceField[T]) read(d *document, n *node) error {
	text, err := d.text(n)
	*f.target = T(text)
	for _, choice := range f.choices {
		if names.Alike(string(choice), text) {
			*f.target = choice
		}
	}
	return err
}
func (f choiceField[T]) value() value { return scalar(quote(string(*f.target))) }
func (f choiceField[T]) check() error {
	if slices.Contains(f.choices, *f.target) {
		return nil
	}
	return fmt.Errorf("%.60q is unknown: use one of %s", *f.target, strings.Trim(fmt.Sprintf("%q", f.choices), "[]"))
}

type boolField struct{ target *bool }

func (f boolField) read(_ *document, n *node) error {
	*f.target = strings.EqualFold(n.text, "true")
	if !*f.target && !strings.EqualFold(n.text, "false") {
		return errors.New("write true or false")
	}
	return nil
}
func (f boolField) value() value { return scalar(strconv.FormatBool(*f.target)) }
func (f boolField) check() error { return nil }

type optionalBoolField struct{ target **bool }

func (f optionalBoolField) read(d *document, n *node) error {
	*f.target = new(bool)
	return boolField{*f.target}.read(d, n)
}
func (f optionalBoolField) value() value {
	if *f.target == nil {
		return scalar("")
	}
	return boolField{*f.target}.value()
}
func (f optionalBoolField) check() error { return nil }

type countField struct{ target *int }

var errCount = errors.New("write a whole number, 0 or more")

func (f countField) read(_ *document, n *node) error {
	base := 10
	if n.kind == unstable.Integer {
		base = 0 // TOML's prefixes and underscores are Go's
	}
	count, err := strconv.ParseInt(n.text, base, 0)
	if err != nil {
		return errCount
	}
	*f.target = int(count)
	return nil
}
func (f countField) value() value { return scalar(strconv.Itoa(*f.target)) }
func (f countField) check() error {
	if *f.target < 0 {
		return errCount
	}
	return nil
}

type durationField struct {
	target *time.Duration
	least  time.Duration
}

func (f durationField) read(_ *document, n *node) (err error) {
	text := strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(n.text))
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(seconds) < 1e9 {
		*f.target = time.Duration(math.Round(seconds * float64(time.Second)))
		return nil
	}
	if *f.target, err = time.ParseDuration(text); err != nil {
		return fmt.Errorf(`%.60q is not a duration: write a number of seconds, or one like "500ms", "30s", "10m" or "1h30m"`, n.text)
	}
	return nil
}

func (f durationField) value() value {
	text := f.target.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return scalar(quote(text))
}

func (f durationField) check() error {
	if *f.target < f.least {
		return fmt.Errorf("%v is too short: use %v or more", *f.target, f.least)
	}
	return nil
}

type listField struct {
	target *[]string
	rule   func(string) error
}

func (f listField) read(d *document, n *node) error {
	if n.kind != unstable.Array {
		return errors.New(`expected a list: write each item in its own quotes, like ["one", "two"]`)
	}
	for _, item := range n.items {
		text, err := d.text(item)
		if err != nil && item.kind == unstable.Array {
			return err // the parser gives a list no position
		} else if err != nil {
			return partError{err, item}
		}
		*f.target = append(*f.target, text)
	}
	return nil
}
func (f listField) value() value { return list(*f.target) }
func (f listField) check() error {
	for i, item := range *f.target {
		if err := f.rule(item); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

type tableField struct {
	target *map[string]string
	rule   func(map[string]string) error
}

func (f tableField) read(d *document, n *node) error {
	if n.kind != unstable.Table {
		return errors.New(`expected a table: write it like { NAME = "value" }`)
	}
	for _, child := range n.children {
		text, err := d.text(child)
		if err != nil {
			return partError{fmt.Errorf("%.60q: %w", child.name, err), child}
		}
		if *f.target == nil {
			*f.target = map[string]string{}
		}
		(*f.target)[child.name] = text
	}
	return nil
}
func (f tableField) value() value { return table(*f.target) }
func (f tableField) check() error { return f.rule(*f.target) }
