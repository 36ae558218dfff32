package gateway

import (
	"bytes"
	"context"
	"strings"

	"perch/supervisor"
	"perch/transport"
)

// maxLink leaves out data: URIs, which nobody reads back.
const maxLink = 2048

const maxSubscribedURI = 8 << 10

// claimant returns the server that has said that a URI is its own. If several
// have, it returns nil and true.
func (g *Gateway) claimant(r *request, x *index, uri string) (owner *supervisor.Server, claimed bool) {
	if owner, claimed := x.resources.uris[uri]; claimed {
		return owner, true
	}
	if name, linked := g.links.Get(uri); linked {
		if owner := g.server(r.route, name); owner != nil {
			return owner, true
		}
	}
	return x.resources.byTemplate(uri)
}

// resolveURI finds the server of a URI. It never tries one after another, which
// would show the URI to servers that it does not concern.
func (g *Gateway) resolveURI(ctx context.Context, r *request, uri string) (target, bool) {
	if !r.route.merged() {
		server := g.server(r.route, r.route.server)
		return target{server, uri}, server != nil
	}
	if name, original, ok := unqualify(uri); ok {
		server := g.server(r.route, name)
		return target{server, original}, server != nil
	}
	owner, claimed := g.claimant(r, g.index(r.route, r.client.ID), uri)
	if !claimed {
		g.freshen(ctx, r, supervisor.Resources, g.members(r.route))
		x := g.index(r.route, r.client.ID)
		if owner, claimed = g.claimant(r, x, uri); !claimed {
			if owner, claimed = x.resources.schemes[scheme(uri)]; !claimed {
				owner = x.resources.schemes[""]
			}
		}
	}
	return target{owner, uri}, owner != nil
}

func unknownResource(m *transport.Message, uri string) *transport.Message {
	answer := m.Refuse(transport.CodeResourceNotFound, "no server, or more than one, has this resource; use a URI from resources/list")
	answer.Error = answer.Error.With("data", transport.Object{}.WithText("uri", uri).JSON())
	return answer
}

func (g *Gateway) readResource(ctx context.Context, r *request) *transport.Message {
	uri := r.Params.Text("uri")
	to, found := g.resolveURI(ctx, r, uri)
	if !found {
		return unknownResource(r.Message, uri)
	}
	if to.name == uri {
		return g.forward(ctx, r, to.server, r.Params)
	}
	answer := g.forward(ctx, r, to.server, r.Params.WithText("uri", to.name))
	if answer == nil || answer.Error != nil {
		return answer
	}
	return answer.WithResult(editEach(answer.Result, "contents", func(content transport.Object) transport.Object {
		return content.WithText("uri", qualify(to.server.Name(), content.Text("uri")))
	}))
}

// subscribe registers a client's interest in a resource, under the URI that the client knows.
func (g *Gateway) subscribe(ctx context.Context, r *request, uri string, notify func(*transport.Message)) (*supervisor.Subscription, *transport.Message) {
	if len(uri) > maxSubscribedURI {
		return nil, r.Refuse(transport.CodeInvalidParams, "a URI to subscribe to may have 8 KiB at most")
	}
	to, found := g.resolveURI(ctx, r, uri)
	if !found {
		return nil, unknownResource(r.Message, uri)
	}
	prefix := strings.TrimSuffix(uri, to.name)
	sub, err := to.server.Subscribe(r.client, to.name, func(m *transport.Message) {
		if !r.route.includes(to.server.Name()) {
			return // it has left the profile since
		}
		if prefix != "" {
			m = m.WithParams(m.Params.WithText("uri", prefix+m.Params.Text("uri")))
		}
		notify(m)
	})
	if err != nil {
		return nil, failure(r.Message, to.server, err)
	}
	return sub, nil
}

// withReadableLinks makes sure that the resources which a result mentions can be read back.
func (g *Gateway) withReadableLinks(r *request, server *supervisor.Server, result transport.Object) transport.Object {
	link := func(holder transport.Object) transport.Object {
		uri := holder.Text("uri")
		if uri == "" || len(uri) > maxLink || server.Offer(r.client.ID).Capability("resources") == nil {
			return nil
		}
		if scheme(uri) == "https" || scheme(uri) == "http" {
			// Clients open these themselves, so they stay as they are, whoever else mentions them.
			g.links.Add(uri, server.Name())
			return nil
		}
		owner, claimed := g.claimant(r, g.index(r.route, r.client.ID), uri)
		if _, _, looksQualified := unqualify(uri); looksQualified || claimed && owner != server {
			return holder.WithText("uri", qualify(server.Name(), uri))
		}
		if !claimed {
			g.links.Add(uri, server.Name())
		}
		return nil
	}
	content := func(block transport.Object) transport.Object {
		if block.Text("type") == "resource_link" {
			return link(block)
		}
		return editMember(block, "resource", link)
	}
	if bytes.Contains(result.Get("content"), []byte(`"uri"`)) {
		result = editEach(result, "content", content)
	}
	return editEach(result, "messages", func(message transport.Object) transport.Object { return editMember(message, "content", content) })
}

// An edit returns the changed object, or nil to leave it as it is.
type edit func(transport.Object) transport.Object

// editMember edits a member that is an object, and returns nil if nothing changed.
func editMember(parent transport.Object, key string, change edit) transport.Object {
	if child := parent.Object(key); child != nil {
		if changed := change(child); changed != nil {
			return parent.With(key, changed.JSON())
		}
	}
	return nil
}

// editEach edits the objects of a member that is an array.
func editEach(parent transport.Object, key string, change edit) transport.Object {
	items, touched := transport.ParseArray(parent.Get(key)), false
	for i, item := range items {
		if changed := change(transport.ParseObject(item)); changed != nil {
			items[i], touched = changed.JSON(), true
		}
	}
	if !touched {
		return parent
	}
	return parent.With(key, transport.JoinArray(items))
}
