package supervisor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"perch/transport"
)

// List is one of the lists that a server keeps.
type List int

// The lists of MCP.
const (
	Tools List = iota
	Prompts
	Resources
	Templates
)

var listNames = [...]struct{ method, field, key, capability string }{
	Tools:     {"tools/list", "tools", "name", "tools"},
	Prompts:   {"prompts/list", "prompts", "name", "prompts"},
	Resources: {"resources/list", "resources", "uri", "resources"},
	Templates: {"resources/templates/list", "resourceTemplates", "uriTemplate", "resources"},
}

// Lists returns every kind of list.
func Lists() []List { return []List{Tools, Prompts, Resources, Templates} }

// Method is the request that reads the list.
func (l List) Method() string { return listNames[l].method }

// Field is the member of that request's result that has the items.
func (l List) Field() string { return listNames[l].field }

// Key is the member of an item that identifies it.
func (l List) Key() string { return listNames[l].key }

// Capability is the one that a server with this list declares.
func (l List) Capability() string { return listNames[l].capability }

// Notification is the method that announces a change.
func (l List) Notification() string { return "notifications/" + l.Capability() + "/list_changed" }

// Offer is what a server has to offer. It never changes; a new one replaces it.
type Offer struct {
	Protocol           string
	Info, Capabilities json.RawMessage
	Instructions       string

	lists [len(listNames)]listing
}

// listing is one list, with what else its first page said.
type listing struct {
	items []Item
	extra transport.Object
	byKey map[string]*Item
}

// Item is a tool, prompt, resource or template.
type Item struct {
	Key  string // its name, URI or URI template
	JSON json.RawMessage
	// Fault is why an assistant might reject it, and with it the whole list.
	Fault string
	// Forbidden says that the fault is one for which no client may be shown it.
	Forbidden    bool
	HeaderParams transport.HeaderParams
}

// Items returns a list, in the server's order.
func (o *Offer) Items(list List) []Item {
	if o == nil {
		return nil
	}
	return o.lists[list].items
}

// ListFields returns the members of a list's result other than its items and cursor.
func (o *Offer) ListFields(list List) transport.Object { return o.lists[list].extra }

// Tool returns the tool of that name, or nil.
func (o *Offer) Tool(name string) *Item {
	if o == nil {
		return nil
	}
	return o.lists[Tools].byKey[name]
}

// Capability returns a capability that the server declares, or nil.
func (o *Offer) Capability(name string) transport.Object {
	if o == nil {
		return nil
	}
	return transport.ParseObject(o.Capabilities).Object(name)
}

// ListsTheSame reports whether two offers have the same items and capabilities.
func (o *Offer) ListsTheSame(other *Offer) bool {
	if o == other || o == nil || other == nil {
		return o == other
	}
	return bytes.Equal(o.Capabilities, other.Capabilities) &&
		slices.EqualFunc(o.lists[:], other.lists[:], func(a, b listing) bool { return sameItems(a.items, b.items) })
}

func sameItems(a, b []Item) bool {
	return slices.EqualFunc(a, b, func(a, b Item) bool { return bytes.Equal(a.JSON, b.JSON) })
}

func newListing(list List, raw []json.RawMessage, extra transport.Object, overHTTP bool) listing {
	l := listing{items: make([]Item, len(raw)), extra: extra, byKey: make(map[string]*Item, len(raw))}
	for i, data := range raw {
		object := transport.ParseObject(data)
		item := &l.items[i]
		item.Key, item.JSON = object.Text(list.Key()), data
		var fault error
		switch {
		case item.Key == "":
			fault = fmt.Errorf("it has no %s", list.Key())
		case l.byKey[item.Key] != nil:
			fault = errors.New("it is listed twice")
		default:
			l.byKey[item.Key] = item
		}
		if list == Tools && fault == nil {
			var err error
			if item.HeaderParams, err = transport.ParseHeaderParams(object.Get("inputSchema")); err != nil && overHTTP {
				fault, item.Forbidden = err, true
			} else {
				fault = checkTool(object)
			}
		}
		if fault != nil {
			item.Fault = fault.Error()
		}
	}
	return l
}

// checkTool applies the checks by which the official clients reject a list.
func checkTool(tool transport.Object) error {
	schema := tool.Object("inputSchema")
	if schema.Text("type") != "object" {
		return errors.New(`its inputSchema does not have "type": "object"`)
	}
	return errors.Join(
		checkKind(tool, '"', "a string", "description", "title"),
		checkKind(tool, '{', "an object", "outputSchema", "annotations", "_meta"),
		checkKind(schema, '{', "an object", "properties"),
		checkKind(schema, '[', "an array", "required"),
	)
}

func checkKind(object transport.Object, first byte, kind string, keys ...string) error {
	for _, key := range keys {
		if value := object.Get(key); value != nil && value[0] != first {
			return fmt.Errorf("its %s is not %s", key, kind)
		}
	}
	return nil
}

// Offer returns what the server offers a client: what its own instance said, or
// else the shared one, now or before it went down. It is nil if there never was one.
func (s *Server) Offer(client string) *Offer {
	if own := s.instanceOf(client); own != nil && own.offer.Load() != nil {
		return own.offer.Load()
	}
	return s.shared.offer.Load()
}

// announceDifferences tells of the lists in which two offers differ.
func (s *Server) announceDifferences(client string, before, after *Offer) {
	for _, list := range Lists() {
		if !sameItems(before.Items(list), after.Items(list)) {
			s.supervisor.options.ListChanged(s.name, client, list)
		}
	}
}
