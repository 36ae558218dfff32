package registry

import (
	"bytes"
	"sort"

	"github.com/pelletier/go-toml/v2/unstable"
)

// document is a TOML file as a tree that remembers where everything was
// written. It is built on go-toml's parser rather than its decoder, which
// forgets positions and spellings, and takes quadratic time in the keys.
type document struct {
	path     string
	data     []byte
	root     *node
	comments []span
	newlines []int
	crlf     bool // new lines end as the first one did
}

// span is a range of bytes in the file.
type span struct{ start, end int }

// node is a table, an array or a scalar.
type node struct {
	name     string
	kind     unstable.Kind // Table for every spelling of one
	text     string        // a string's content, or another scalar's spelling
	span     span          // of the value; empty for a table without braces
	mentions []mention

	items []*node // of an array

	form     form
	children []*node
	byName   map[string]*node
	pairs    []*statement // written under the table's header or in its braces
}

// form is the way in which a table was defined.
type form int

const (
	implied form = iota // by the header of a table inside it
	headed              // [a]
	dotted              // a.b = 1
	braced              // a = { b = 1 }
)

// statement is a table's header or a "key = value" pair.
type statement struct {
	span  span
	keys  []span
	owner *node        // the table that a pair is written in; nil for a header
	body  []*statement // the pairs under a header
}

// mention is a place where a node's name is written.
type mention struct {
	*statement
	key int // index in keys
}

// child is nil if there is none, so that calls can be chained.
func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	return n.byName[name]
}

func (d *document) find(path ...string) *node {
	n := d.root
	for _, name := range path {
		n = n.child(name)
	}
	return n
}

func (d *document) source(s span) string { return string(d.data[s.start:s.end]) }

func (d *document) lineAt(offset int) int { return sort.SearchInts(d.newlines, offset) + 1 }

func (d *document) line(n *node) int {
	if len(n.mentions) == 0 {
		return d.lineAt(n.span.start)
	}
	return d.lineAt(n.mentions[0].span.start)
}

func (d *document) spaceBefore(offset int) int {
	return len(bytes.TrimRight(d.data[:offset], " \t"))
}

func (d *document) spaceAfter(offset int) int {
	return len(d.data) - len(bytes.TrimLeft(d.data[offset:], " \t"))
}
