package importer

import (
	"slices"
	"strings"
)

// node is a value of any format. It keeps the order of keys and the spelling of numbers.
type node struct {
	name     string
	kind     kind
	text     string
	children []*node
}

type kind int

const (
	null kind = iota
	scalar
	list
	table
)

// at follows keys, to nil if one is missing or null. Of repeated keys the last counts, as in the apps.
func (n *node) at(keys ...string) *node {
	if n == nil || n.kind == null {
		return nil
	}
	if len(keys) == 0 {
		return n
	}
	for _, child := range slices.Backward(n.children) {
		if child.name == keys[0] {
			return child.at(keys[1:]...)
		}
	}
	return nil
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) is(text string) bool { return n != nil && strings.EqualFold(n.text, text) }

func (n *node) lists(text string) bool {
	return slices.ContainsFunc(n.all(), func(item *node) bool { return item.is(text) })
}

func (n *node) hasAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return n.at(key) != nil })
}

func scalarOf(name, text string) *node { return &node{name: name, kind: scalar, text: text} }

func listOf(name string, items []string) *node {
	n := &node{name: name, kind: list}
	for _, item := range items {
		n.children = append(n.children, scalarOf("", item))
	}
	return n
}

func tableOf(name string, children ...*node) *node {
	return &node{name: name, kind: table, children: children}
}
