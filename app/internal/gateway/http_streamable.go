package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"time"

	"perch/registry"
	"perch/transport"
)

// legacyPatience is how long an answer may take to go out as plain JSON. Then a
// stream is opened, since a legacy client can resume only one that has begun.
const legacyPatience = 500 * time.Millisecond

func (g *Gateway) serveStreamable(v *visit, mode registry.Mode) {
	revision := v.req.Header.Get(transport.HeaderRevision)
	modern := revision != "" && !transport.IsLegacy(revision)
	switch method := v.req.Method; {
	case method == http.MethodPost:
		messages, isBatch := v.readMessages()
		switch {
		case messages == nil:
		case isBatch && modern:
			v.fail(http.StatusBadRequest, noBatches)
		case modern || isModern(messages[0]):
			g.postModern(v, messages[0])
		default:
			g.postLegacy(v, messages, isBatch, mode)
		}
	case modern && revision != transport.LatestModern:
		v.reply(http.StatusBadRequest, refuseRevision(new(transport.Message), revision))
	case modern || mode == registry.Stateless:
		v.refuseMethod("POST", "without a session there is only POST")
	case method == http.MethodGet && v.req.Header.Get(transport.HeaderSession) == "":
		v.refuseMethod("POST", "begin with a POST of initialize; clients of the HTTP+SSE transport use the route that ends in sse")
	case method == http.MethodGet || method == http.MethodDelete:
		s, release := g.findSession(v)
		if s == nil {
			return
		}
		defer release()
		if method == http.MethodGet {
			g.resume(v, s)
			return
		}
		g.store.update(s.id, func(record *sessionRecord) { *record = sessionRecord{Version: record.Version, Deleted: true} })
		g.sessions.drop(v.req.Header.Get(transport.HeaderSession))
		g.replays.forget(s.id)
		v.w.WriteHeader(http.StatusOK)
	default:
		v.refuseMethod("GET, POST, DELETE", "MCP does not use this method")
	}
}

const noBatches = "batches belong to protocol 2025-03-26; send each message by itself"

// findSession returns the session that a request names. If there is none, it answers and returns nil.
func (g *Gateway) findSession(v *visit) (s *session, release func()) {
	id := v.req.Header.Get(transport.HeaderSession)
	if id == "" {
		v.fail(http.StatusBadRequest, "the Mcp-Session-Id header is missing; initialize gives one")
		return nil, nil
	}
	if s, release = g.sessions.use(id, v.origin, func() *session { return g.revive(id, v.origin) }); s == nil || !s.durable {
		v.fail(http.StatusNotFound, "unknown session; initialize again")
		if release != nil {
			release()
		}
		return nil, nil
	}
	return s, release
}

func (g *Gateway) sessionFor(v *visit, first *transport.Message, mode registry.Mode) (s *session, release func()) {
	switch {
	case mode == registry.Stateless:
		// A closed stream does not cancel a legacy request, so the session is left to run out.
		s = g.newSession(context.WithoutCancel(v.req.Context()), v.origin, "")
		s.greeting.Revision = v.req.Header.Get(transport.HeaderRevision)
		s.out.discard()
		return s, func() {}
	case first.Method == "initialize" && first.IsRequest():
		id, nonce := g.store.issue(v.origin, readGreeting(first))
		v.w.Header().Set(transport.HeaderSession, id)
		return g.sessions.use(id, v.origin, func() *session { return g.newDurableSession(v.origin, nonce) })
	}
	return g.findSession(v)
}

func (g *Gateway) postLegacy(v *visit, messages []*transport.Message, isBatch bool, mode registry.Mode) {
	s, release := g.sessionFor(v, messages[0], mode)
	if s == nil {
		return
	}
	defer release()
	if isBatch && s.revision() > "2025-03-26" {
		v.fail(http.StatusBadRequest, noBatches)
		return
	}
	requests := 0
	for _, m := range messages {
		if m.IsRequest() {
			requests++
		}
	}
	out := newOutbox(requests)
	out.responsesOnly = !v.accepts("text/event-stream")
	if requests == 1 && !isBatch {
		v.serveInline(out, s.start(messages[0], out), func() { g.deliverLegacy(v, s, out, messages[0], false) })
		return
	}
	for _, m := range messages {
		s.receive(m, out)
	}
	if requests == 0 {
		v.w.WriteHeader(http.StatusAccepted)
	} else {
		g.deliverLegacy(v, s, out, messages[0], true)
	}
}

func (g *Gateway) deliverLegacy(v *visit, s *session, out *outbox, first *transport.Message, isBatch bool) {
	asJSON := out.responsesOnly || v.accepts("application/json")
	if answer := out.loneResponse(); answer != nil && asJSON && !isBatch {
		v.reply(http.StatusOK, answer) // the usual case, with nothing to wait for
		return
	}
	ctx, cancel := v.lifetime()
	defer cancel()
	patience := legacyPatience
	if out.responsesOnly || first.Method == "initialize" {
		patience = math.MaxInt64
	}
	responses, plain := out.awaitResponses(ctx, patience)
	switch {
	case plain && len(responses) > 0 && asJSON:
		v.replyAll(responses, isBatch)
	case ctx.Err() != nil || g.life.Err() != nil: // a stop may reach the call first
		out.discard() // the call goes on, but nobody can come back for its answer
		v.interrupted()
	case out.responsesOnly: // and all its requests were cancelled
		v.w.WriteHeader(http.StatusAccepted)
	case s.durable:
		requestID := first.ID
		if isBatch {
			requestID = unnamedRequests
		}
		out.name = newStreamName(requestID)
		r := out.attend(ctx, fromNow)
		g.replays.add(s.id, out)
		v.stream(r, s.primer(r))
	default:
		v.stream(out.attend(ctx, fromNow), "")
		out.discard()
	}
}

func (v *visit) replyAll(responses []*transport.Message, isBatch bool) {
	if !isBatch {
		v.reply(http.StatusOK, responses[0])
		return
	}
	encoded := make([]json.RawMessage, len(responses))
	for i, response := range responses {
		encoded[i] = response.JSON()
	}
	v.beginJSON(http.StatusOK)
	_, _ = v.w.Write(transport.JoinArray(encoded))
}

func (s *session) revision() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.greeting.Revision
}

// primer is an event with only an id, from which a client can resume. Older clients fail on one.
func (s *session) primer(r *reader) string {
	if s.revision() < transport.LatestLegacy {
		return ""
	}
	return "id: " + eventID(r.out.name, r.after) + "\ndata:\n\n"
}

// resume serves a GET: the session's standing stream, or the rest of one that dropped.
func (g *Gateway) resume(v *visit, s *session) {
	ctx, cancel := v.lifetime()
	defer cancel()
	stream, after, requestID := parseEventID(v.req.Header.Get(transport.HeaderLastEvent))
	out := g.replays.find(s.id, stream)
	switch {
	case stream == s.out.name:
		out = s.out
	case out == nil && requestID == nil: // a first GET, or the standing stream of an earlier daemon
		out, after = s.out, fromNow
	case out == nil && bytes.Equal(requestID, unnamedRequests):
		v.reply(http.StatusGone, lostAnswer(requestID))
		return
	case out == nil:
		out = newOutbox(1)
		out.respond(lostAnswer(requestID))
	}
	switch r := out.attend(ctx, after); {
	case r.spent:
		r.leave()
		v.w.WriteHeader(http.StatusNoContent) // which tells a client to stop trying
	case out.name == "":
		v.stream(r, "")
	default:
		v.stream(r, s.primer(r))
	}
}
