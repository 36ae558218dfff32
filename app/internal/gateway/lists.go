package gateway

import (
	"context"
	"slices"
	"time"

	"perch/supervisor"
	"perch/transport"
)

// firstListWait bounds a list's wait for servers that have never been seen.
const firstListWait = 8 * time.Second

// freshen brings a list of these servers up to date, as far as that is quick.
func (g *Gateway) freshen(ctx context.Context, r *request, list supervisor.List, servers []*supervisor.Server) {
	var waits []func(context.Context)
	for _, server := range servers {
		if wait := server.Freshen(r.client.ID, list); wait != nil {
			waits = append(waits, wait)
		}
	}
	if waits == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, firstListWait)
	defer cancel()
	for _, wait := range waits {
		wait(ctx)
	}
}

// awaitFirstLists waits for the route's servers that have never been seen.
func (g *Gateway) awaitFirstLists(ctx context.Context, r *request) {
	unseen := slices.DeleteFunc(g.members(r.route), func(s *supervisor.Server) bool { return s.Offer(r.client.ID) != nil })
	g.freshen(ctx, r, supervisor.Tools, unseen)
}

func (g *Gateway) list(ctx context.Context, r *request, list supervisor.List) *transport.Message {
	if r.Params.Text("cursor") != "" {
		return unknownCursor(r)
	}
	servers := g.members(r.route)
	g.freshen(ctx, r, list, servers)
	x := g.index(r.route, r.client.ID)
	items := x.lists[list]
	if list == supervisor.Tools && r.objectOutputs {
		items = x.objectTools
	}
	var fields transport.Object
	if !r.route.merged() && len(servers) == 1 {
		if offer := servers[0].Offer(r.client.ID); offer != nil {
			if offer.Capability(list.Capability()) == nil && len(offer.Items(list)) == 0 {
				return r.Refuse(transport.CodeMethodNotFound, "this server has no "+list.Capability())
			}
			fields = offer.ListFields(list)
		}
	}
	return r.Reply(fields.With(list.Field(), items))
}

func unknownCursor(r *request) *transport.Message {
	return r.Refuse(transport.CodeInvalidParams, "unknown cursor: Perch gives every list in one page")
}
