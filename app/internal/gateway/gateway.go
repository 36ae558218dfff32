// Package gateway serves the supervisor's servers to assistants.
//
// It has three layers. Channels move messages: streamable HTTP, HTTP+SSE and
// the lines of a bridge. Two edges, legacy and modern, turn their era's
// requests into one kind of request, with a caller that can be notified and
// asked. The core, from dispatch on, routes that and knows no era.
package gateway

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"perch/app/internal/tokens"
	"perch/registry"
	"perch/supervisor"
	"perch/transport"
)

// Options are what a gateway needs from the daemon.
type Options struct {
	// Version is the supervisor's: a client that gives it is Perch itself.
	Version    string
	SessionDir string
	Log        *slog.Logger
	// Seen hears, once a minute at most, that an assistant sent something. It must not block, and may be nil.
	Seen func(assistant string, when time.Time)
	// Finished hears of every tool call that named a server, on the call's own goroutine. It may be nil.
	Finished func(Finished)
	// Held names the tools of a client's offer that wait for a review, and may be neither listed nor called. It may be nil.
	Held func(server *supervisor.Server, client string, offer *supervisor.Offer) map[string]bool
	// Approve returns nil once a call may go ahead, or else why not. Without it, calls that need approval are denied.
	Approve func(context.Context, Question) error
}

// Gateway is the endpoint. It is safe for concurrent use.
type Gateway struct {
	options    Options
	info       json.RawMessage
	supervisor *supervisor.Supervisor
	life       context.Context
	end        context.CancelFunc
	serving    sync.RWMutex // each call holds it for reading, so that Close can wait for them

	access    atomic.Pointer[access]
	store     *sessionStore
	sessions  sessions
	replays   replays
	parking   parking
	rounds    rounds
	listeners listeners

	generation atomic.Uint64 // of the lists; an index of another is out of date
	indexes    *lru.Cache[indexKey, *index]
	building   sync.Mutex
	perClient  atomic.Pointer[[]*supervisor.Server] // those with scope = "client"
	links      *lru.Cache[string, string]           // the server that mentioned a URI in a result
	taskOwners *lru.Cache[taskKey, string]          // the assistant that began a task
}

// New returns a gateway, which serves once it has had Attach and Apply.
func New(options Options) (*Gateway, error) {
	store, err := openSessionStore(options.SessionDir, options.Log)
	if err != nil {
		return nil, err
	}
	g := &Gateway{
		options: options,
		info:    transport.Object{}.WithText("name", "perch").WithText("title", "Perch").WithText("version", options.Version).JSON(),
		store:   store,
	}
	g.life, g.end = context.WithCancel(context.Background())
	g.indexes, _ = lru.New[indexKey, *index](256) // fails only for a size below one
	g.links, _ = lru.New[string, string](10_000)
	g.taskOwners, _ = lru.New[taskKey, string](10_000)
	return g, nil
}

// Attach gives the gateway its servers. The supervisor must report to ListChanged and Announced.
func (g *Gateway) Attach(s *supervisor.Supervisor) { g.supervisor = s }

// Apply puts a registry and the tokens into effect, and tells clients of the lists that it changed.
func (g *Gateway) Apply(reg *registry.Registry, assistants *tokens.Set) {
	access, reselected := newAccess(g.life, g.access.Load(), reg, assistants)
	g.access.Store(access)

	before := g.shown()
	g.supervisor.Apply(reg.Servers)
	perClient := slices.DeleteFunc(slices.Clone(g.supervisor.Servers()), func(s *supervisor.Server) bool {
		return s.Settings().Scope != registry.PerClient
	})
	g.perClient.Store(&perClient)
	g.generation.Add(1)

	g.listeners.announceTo(reselected)
	after := g.shown()
	for name, old := range before {
		if now, kept := after[name]; !kept {
			g.announceAll(name, old.offer)
		} else if !slices.Equal(old.disabledTools, now.disabledTools) || old.holds != now.holds {
			g.ListChanged(name, "", supervisor.Tools)
		}
	}
	for name, now := range after {
		if _, was := before[name]; !was {
			g.announceAll(name, now.offer)
		}
	}
}

// showing is what decides a server's part in the lists.
type showing struct {
	offer         *supervisor.Offer
	disabledTools []string
	holds         bool
}

func (g *Gateway) shown() map[string]showing {
	shown := map[string]showing{}
	for _, server := range g.members(route{}) {
		shown[server.Name()] = showing{server.Offer(""), server.Settings().DisabledTools, server.Settings().OnChange == registry.Hold}
	}
	return shown
}

func (g *Gateway) announceAll(server string, offer *supervisor.Offer) {
	for _, list := range supervisor.Lists() {
		if len(offer.Items(list)) > 0 {
			g.ListChanged(server, "", list)
		}
	}
}

// Close ends every stream and call, and returns once the calls have been reported as finished.
// The supervisor must be closed first. Sessions stay valid for the next daemon.
func (g *Gateway) Close() {
	g.end()
	g.serving.Lock()
	defer g.serving.Unlock()
	for _, call := range g.rounds.takeAll() {
		g.finish(call, nil)
	}
}
