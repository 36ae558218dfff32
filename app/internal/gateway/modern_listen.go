package gateway

import (
	"context"
	"encoding/json"
	"sync"

	"perch/supervisor"
	"perch/transport"
)

// listen serves subscriptions/listen until the client or Perch ends it.
func (g *Gateway) listen(ctx context.Context, r *request, out *outbox) *transport.Message {
	filter := r.Params.Object("notifications")
	uris := transport.ParseArray(filter.Get("resourceSubscriptions"))
	if filter == nil || uris == nil && filter.Has("resourceSubscriptions") || len(uris) > maxSubscriptions {
		return r.Refuse(transport.CodeInvalidParams, "params.notifications must say what to listen for, with at most 1,024 resources")
	}
	tag := func(m *transport.Message) *transport.Message {
		return m.WithParams(m.Params.With("_meta", m.Meta().With(transport.MetaSubscriptionID, r.ID).JSON()))
	}
	// Nothing may come before the acknowledgement, and nothing be missed while it is prepared.
	var mu sync.Mutex
	early, acknowledged := map[string]*transport.Message{}, false
	notify := func(m *transport.Message) {
		mu.Lock()
		defer mu.Unlock()
		if acknowledged {
			out.push(tag(m))
		} else {
			early[m.Method+m.Params.Text("uri")] = m
		}
	}

	var granted transport.Object
	wanted := map[*transport.Message]bool{}
	for _, list := range supervisor.Lists() {
		if key := list.Capability() + "ListChanged"; filter.Flag(key) {
			granted, wanted[listChanges[list.Capability()]] = granted.With(key, json.RawMessage("true")), true
		}
	}
	defer g.listeners.add(&listener{r.route, r.client.ID, func(m *transport.Message) {
		if wanted[m] {
			notify(m)
		}
	}})()

	var subscribed []json.RawMessage
	for _, uri := range uris {
		if sub, refusal := g.subscribe(ctx, r, transport.Unquote(uri), notify); refusal == nil && confirm(ctx, r, sub) == nil {
			defer sub.Cancel()
			subscribed = append(subscribed, uri)
		}
	}
	if subscribed != nil {
		granted = granted.With("resourceSubscriptions", transport.JoinArray(subscribed))
	}

	mu.Lock()
	out.push(tag(&transport.Message{Method: "notifications/subscriptions/acknowledged", Params: transport.Object{}.With("notifications", granted.JSON())}))
	for _, m := range early {
		out.push(tag(m))
	}
	acknowledged = true
	mu.Unlock()
	// It gets no answer even when Perch stops: a cut stream makes clients listen
	// again, where a graceful end would make them give up.
	<-ctx.Done()
	return nil
}
