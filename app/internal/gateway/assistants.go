package gateway

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"

	"perch/app/internal/tokens"
	"perch/registry"
)

// seenGap is how often an assistant's activity is reported.
const seenGap = time.Minute

// assistant is the holder of a token, through all its rotations.
type assistant struct {
	selection selection
	life      context.Context // ends when it is revoked
	revoke    context.CancelFunc
	reported  atomic.Int64 // when it was last reported as seen, in Unix seconds
}

func (g *Gateway) saw(who *assistant) {
	now, last := time.Now(), who.reported.Load()
	if now.Sub(time.Unix(last, 0)) >= seenGap && who.reported.CompareAndSwap(last, now.Unix()) && g.options.Seen != nil {
		g.options.Seen(who.selection.name, now)
	}
}

// follow carries the profiles and assistants of the old access over, and points
// each at what it is now. It returns the selections that changed.
func (a *access) follow(life context.Context, old *access, profiles []registry.Profile, holders []tokens.Assistant) (changed map[*selection]bool) {
	changed = map[*selection]bool{}
	point := func(s *selection, to *profile) {
		if !reflect.DeepEqual(s.current.Load(), to) {
			s.current.Store(to)
			changed[s] = true
		}
	}
	nothing := func(name string) *profile { return &profile{Profile: registry.Profile{Name: name}} }

	for _, defined := range profiles {
		if a.profiles[defined.Name] = old.profiles[defined.Name]; a.profiles[defined.Name] == nil {
			a.profiles[defined.Name] = &selection{name: defined.Name}
		}
		point(a.profiles[defined.Name], newProfile(defined))
	}
	for name, s := range old.profiles {
		if a.profiles[name] == nil {
			point(s, nothing(name))
		}
	}

	for _, holder := range holders {
		who := old.byName[holder.Name]
		if who == nil {
			who = &assistant{selection: selection{name: holder.Name}}
			who.life, who.revoke = context.WithCancel(life)
		}
		a.byName[holder.Name] = who
		allowed := a.profiles[holder.Profile].profile()
		if allowed == nil && holder.Profile != "" {
			allowed = nothing(holder.Profile) // losing its profile must not give it everything
		}
		point(&who.selection, allowed)
	}
	for name, who := range old.byName {
		if a.byName[name] == nil {
			who.revoke()
		}
	}
	return changed
}
