package gateway

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"perch/transport"
)

// legacyCaller reaches a session's client, on one request's stream while that is open.
type legacyCaller struct {
	session *session
	out     *outbox // nil outside any request
}

func (c legacyCaller) Notify(m *transport.Message) {
	c.session.mu.Lock()
	level := c.session.logLevel
	c.session.mu.Unlock()
	if m.Method != "notifications/message" || level == "" || isAtLeast(m.Params.Text("level"), level) {
		c.send(m)
	}
}

func (c legacyCaller) send(m *transport.Message) {
	if c.out != nil && c.out.push(m) {
		return
	}
	s := c.session
	if m.IsRequest() && !s.out.isAttended() {
		// Not every client opens the standing stream; any open one will do.
		s.mu.Lock()
		defer s.mu.Unlock()
		for call := range s.calls {
			if call.out.isAttended() && call.out.push(m) {
				return
			}
		}
	}
	s.out.push(m)
}

func (c legacyCaller) Ask(ctx context.Context, m *transport.Message) *transport.Message {
	s := c.session
	if s.stateless() {
		return m.Refuse(transport.CodeMethodNotFound, `Perch cannot ask a legacy client anything while its endpoint has mode = "stateless"`)
	}
	answer := make(chan *transport.Message, 1)
	s.mu.Lock()
	capabilities := s.greeting.Capabilities
	s.lastAsk++
	id := strconv.FormatInt(s.lastAsk, 10)
	s.asks[id] = answer
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.asks, id)
	}()
	if refusal := refuseUnsupported(capabilities, m); refusal != nil {
		return refusal
	}

	c.send(m.WithID(json.RawMessage(id)))
	select {
	case response := <-answer:
		return response
	case <-ctx.Done():
	case <-s.life.Done():
	case <-time.After(askLimit):
	}
	c.send(&transport.Message{Method: "notifications/cancelled", Params: transport.Object{}.With("requestId", json.RawMessage(id))})
	return m.Refuse(transport.CodeInternalError, "the client did not answer")
}
