package gateway

import (
	"encoding/json"

	"perch/supervisor"
	"perch/transport"
)

// index is a route's lists, encoded once for each change, and the way back from their names.
type index struct {
	generation uint64
	lists      map[supervisor.List]json.RawMessage
	// objectTools is the tool list without output schemas other than objects.
	objectTools json.RawMessage
	toolCount   int
	targets     map[supervisor.List]map[string]target // of tools and prompts
	resources   resourceIndex
	finder      *finder // in search mode
}

// target is a thing as its own server knows it.
type target struct {
	server *supervisor.Server
	name   string
}

type indexKey struct {
	server       string
	named, bound *profile
	client       string // "" unless its own instances give it other lists
}

func (g *Gateway) index(r route, client string) *index {
	key := indexKey{server: r.server, named: r.named.profile(), bound: r.bound.profile()}
	for _, server := range *g.perClient.Load() {
		if !server.Offer(client).ListsTheSame(server.Offer("")) {
			key.client = client
		}
	}
	if known, ok := g.indexes.Get(key); ok && known.generation == g.generation.Load() {
		return known
	}
	g.building.Lock()
	defer g.building.Unlock()
	generation := g.generation.Load()
	known, ok := g.indexes.Get(key)
	if !ok || known.generation != generation {
		for _, other := range g.indexes.Keys() {
			if old, _ := g.indexes.Peek(other); old != nil && old.generation != generation {
				g.indexes.Remove(other)
			}
		}
		known = g.newIndex(r, g.members(r), key.client)
		known.generation = generation
		g.indexes.Add(key, known)
	}
	return known
}

func (g *Gateway) newIndex(r route, servers []*supervisor.Server, client string) *index {
	x := &index{
		lists:   map[supervisor.List]json.RawMessage{},
		targets: map[supervisor.List]map[string]target{supervisor.Tools: {}, supervisor.Prompts: {}},
	}
	offers := make([]*supervisor.Offer, len(servers))
	for i, server := range servers {
		offers[i] = server.Offer(client)
	}
	if r.merged() {
		x.resources = newResourceIndex(servers, offers)
	}
	for _, list := range supervisor.Lists() {
		var items []json.RawMessage
		for i, server := range servers {
			var held map[string]bool
			if list == supervisor.Tools {
				held = g.held(server, client, offers[i])
			}
			items = append(items, x.add(r, list, server, offers[i].Items(list), held)...)
		}
		if list == supervisor.Tools && r.searches() {
			x.finder = newFinder(items, x.targets[list])
			items = x.finder.listed(r)
		}
		x.lists[list] = transport.JoinArray(items)
		if list == supervisor.Tools {
			x.toolCount = len(items)
			x.objectTools = withObjectOutputs(items, x.lists[list])
		}
	}
	return x
}

// add returns one server's items as the route lists them.
func (x *index) add(r route, list supervisor.List, server *supervisor.Server, items []supervisor.Item, held map[string]bool) []json.RawMessage {
	targets := x.targets[list]
	var names []string
	if targets != nil && (r.merged() || r.hasRules()) {
		names = mergedNames(server.Name(), items)
	}
	settings := server.Settings()
	var listed []json.RawMessage
	for i, item := range items {
		hidden := item.Forbidden || held[item.Key] || list == supervisor.Tools && settings.ToolDisabled(item.Key)
		if list == supervisor.Tools && names != nil && r.disables(server.Name(), item.Key, names[i]) {
			hidden = true
		}
		data := item.JSON
		switch {
		case !r.merged():
		case targets == nil:
			hidden = item.Fault != ""
			if public := x.resources.public(server, item.Key); public != item.Key {
				data = transport.ParseObject(data).WithText(list.Key(), public).JSON()
			}
		case targets[names[i]].server != nil:
			hidden = true
		default:
			targets[names[i]] = target{server, item.Key}
			hidden = hidden || item.Fault != ""
			data = x.resources.withPublicApp(server, transport.ParseObject(data)).WithText("name", names[i]).JSON()
		}
		if !hidden {
			listed = append(listed, data)
		}
	}
	return listed
}

// withObjectOutputs drops the output schemas for which a legacy client would reject the whole list.
func withObjectOutputs(tools []json.RawMessage, encoded json.RawMessage) json.RawMessage {
	changed := false
	for i, data := range tools {
		tool := transport.ParseObject(data)
		if schema := tool.Object("outputSchema"); schema != nil && schema.Text("type") != "object" {
			tools[i], changed = tool.Without("outputSchema").JSON(), true
		}
	}
	if changed {
		return transport.JoinArray(tools)
	}
	return encoded
}
