package review

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"perch/app/control"
	"perch/registry"
	"perch/supervisor"
)

// withChanges runs use, under the lock, on what is not accepted of all that a server's instances offer now.
// It looks at the instances that it has seen before, and at those of these clients.
func (b *Book) withChanges(server *supervisor.Server, use func(*record, []tool), clients ...string) {
	b.mu.Lock()
	clients = slices.AppendSeq(clients, maps.Keys(b.record(server).views))
	b.mu.Unlock()
	offers, rule := map[string]*supervisor.Offer{"": server.Offer("")}, server.Settings().OnChange
	for _, client := range clients {
		offers[client] = server.Offer(client)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.record(server)
	b.judge(r, rule, "", offers[""])
	for client, offer := range offers {
		if offer == nil || client != "" && offer == offers[""] {
			delete(r.views, client) // it has left
		} else {
			b.judge(r, rule, client, offer)
		}
	}
	var changed []tool
	for _, v := range r.views {
		for _, t := range v.tools {
			if v.changed[t.name] && !r.knows(t) {
				changed = append(changed, t)
			}
		}
	}
	slices.SortFunc(changed, func(a, b tool) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.Digest, b.Digest))
	})
	use(r, slices.CompactFunc(changed, func(a, b tool) bool { return a.Digest == b.Digest }))
}

// Count is the number of a server's changes. It leaves the saving to Held or Save.
func (b *Book) Count(server *supervisor.Server) (count int) {
	b.withChanges(server, func(_ *record, changed []tool) { count = len(changed) })
	return count
}

// Changes lists a server's tools that are new or differ from what was accepted.
func (b *Book) Changes(server *supervisor.Server) []control.ToolChange {
	var tools []tool
	before := map[string][]byte{}
	b.withChanges(server, func(r *record, changed []tool) {
		b.save()
		tools = changed
		for _, t := range changed {
			if known := r.Tools[t.name]; len(known) > 0 {
				before[t.name] = known[len(known)-1].JSON
			}
		}
	})
	changes := []control.ToolChange{}
	for _, t := range tools {
		changes = append(changes, control.ToolChange{
			Tool: Visible(b.redact(t.name)), New: before[t.name] == nil, Held: server.Settings().OnChange == registry.Hold,
			Digest: t.Digest, Diff: difference(before[t.name], t.JSON, b.redact),
		})
	}
	return changes
}

// Accept accepts the changes with these digests or, if one of them is out of date, none.
func (b *Book) Accept(server *supervisor.Server, digests []string) (err error) {
	wanted := map[string]bool{}
	for _, one := range digests {
		wanted[one] = true
	}
	b.withChanges(server, func(r *record, changed []tool) {
		if changed = slices.DeleteFunc(changed, func(t tool) bool { return !wanted[t.Digest] }); len(changed) < len(wanted) {
			err = errors.New("the changes are no longer those that were shown, so nothing was accepted; review them again")
			return
		}
		b.accept(r, changed)
		b.save()
		err = b.saveError
	})
	return err
}
