package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"perch/supervisor"
	"perch/transport"
)

const maxCallsPerClient = 1024

// session is one client that Perch can tell from others: a legacy session on
// streamable HTTP, an HTTP+SSE stream or a bridge. A legacy request in
// stateless mode gets one that has no id and ends with it.
type session struct {
	origin
	gateway *Gateway
	id      string
	dir     string
	durable bool    // its id must work after a restart
	out     *outbox // for what belongs to no request
	life    context.Context
	end     context.CancelFunc

	mu            sync.Mutex
	greeting      greeting
	logLevel      string
	subscriptions map[string]*supervisor.Subscription
	calls         map[*running]bool
	asks          map[string]chan *transport.Message
	lastAsk       int64
	stopListening func()
}

// greeting is what a legacy client said in initialize.
type greeting struct {
	Revision     string          `json:"revision"`
	Info         json.RawMessage `json:"info,omitempty"`
	Capabilities json.RawMessage `json:"capabilities,omitempty"`
}

// running is a request that is being served.
type running struct {
	id     string
	out    *outbox
	cancel context.CancelCauseFunc
}

func (g *Gateway) newSession(life context.Context, from origin, id string) *session {
	s := &session{
		origin: from, gateway: g, id: id, out: newStandingOutbox(),
		subscriptions: map[string]*supervisor.Subscription{}, calls: map[*running]bool{}, asks: map[string]chan *transport.Message{},
		// A late answer to a request from before a restart must match none of ours.
		lastAsk: rand.Int64N(1 << 30),
	}
	s.life, s.end = context.WithCancel(life)
	return s
}

func (s *session) stateless() bool { return s.id == "" }

// close cancels the session's calls and lets go of all that it holds.
func (s *session) close() {
	s.end()
	s.mu.Lock()
	subscriptions, stopListening := s.subscriptions, s.stopListening
	s.subscriptions, s.stopListening = map[string]*supervisor.Subscription{}, nil
	s.mu.Unlock()
	for _, sub := range subscriptions {
		sub.Cancel()
	}
	if stopListening != nil {
		stopListening()
	}
	s.out.discard()
	if !s.stateless() {
		s.gateway.supervisor.Release(s.id)
	}
}

// greet records a legacy handshake, from which on the client hears of changes.
func (s *session) greet(hello greeting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.greeting = hello
	if s.stopListening == nil && !s.stateless() && s.life.Err() == nil {
		s.stopListening = s.gateway.listeners.add(&listener{s.route, s.id, func(m *transport.Message) { s.out.push(m) }})
	}
}

// announceEverything is for a client that was away, and may have missed any change.
func (s *session) announceEverything() {
	for _, list := range supervisor.Lists() {
		s.out.push(listChanges[list.Capability()])
	}
}

// receive takes any message from the client without waiting, so that messages
// take effect in order. What concerns a request goes to out.
func (s *session) receive(m *transport.Message, out *outbox) {
	switch {
	case m.IsRequest():
		go s.start(m, out)()
	case m.IsResponse():
		s.mu.Lock()
		defer s.mu.Unlock()
		if answer := s.asks[string(m.ID)]; answer != nil {
			answer <- m
			delete(s.asks, string(m.ID))
		}
	case m.Method == "notifications/cancelled":
		s.cancel(string(m.Params.Get("requestId")), cmp.Or(m.Params.Text("reason"), "the client cancelled the request"))
	case m.Method == "notifications/roots/list_changed":
		for _, server := range s.gateway.members(s.route) {
			go server.Notify(s.life, s.id, m)
		}
	case m.Method != "notifications/initialized" && m.Method != "notifications/progress":
		s.gateway.passNotification(s.route, s.id, m)
	}
}

// passNotification gives an extension's notification to the server whose route it came by.
func (g *Gateway) passNotification(r route, client string, m *transport.Message) {
	// Some servers would run a tools/call that has no id, and no rule would have seen it.
	if server := g.server(r, r.server); server != nil && m.Method != "tools/call" {
		ctx, cancel := context.WithTimeout(g.life, time.Second)
		defer cancel()
		server.Notify(ctx, client, m)
	}
}

// start registers a request, and returns the work of answering it.
func (s *session) start(m *transport.Message, out *outbox) (work func()) {
	ctx, cancel := context.WithCancelCause(s.life)
	call := &running{string(m.ID), out, cancel}
	s.mu.Lock()
	s.calls[call] = true
	crowded := len(s.calls) > maxCallsPerClient
	s.mu.Unlock()

	var serve func() *transport.Message
	switch {
	case crowded:
		serve = answered(m.Refuse(transport.CodeInternalError, "this client has too many requests open"))
	case isModern(m):
		r := &request{Message: m, origin: s.origin, client: supervisor.Client{ID: s.id, Dir: s.dir}, deserted: out.desertion()}
		serve = func() *transport.Message { return s.gateway.serveModern(ctx, r, out) }
	default:
		serve = s.prepareLegacy(ctx, m, out)
	}
	return func() {
		answer := serve()
		if ctx.Err() != nil && s.life.Err() == nil {
			answer = nil // it was cancelled, and some clients take a late answer for a fault
		}
		s.mu.Lock()
		delete(s.calls, call)
		s.mu.Unlock()
		cancel(nil)
		out.respond(answer)
	}
}

func answered(answer *transport.Message) func() *transport.Message {
	return func() *transport.Message { return answer }
}

func (s *session) cancel(id, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for call := range s.calls {
		if call.id == id {
			call.cancel(errors.New(reason))
		}
	}
}
