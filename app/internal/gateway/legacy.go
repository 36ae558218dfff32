package gateway

import (
	"context"
	"maps"
	"slices"

	"perch/supervisor"
	"perch/transport"
)

const maxSubscriptions = 1024

// prepareLegacy does at once what later messages depend on, and returns the rest of the work.
func (s *session) prepareLegacy(ctx context.Context, m *transport.Message, out *outbox) func() *transport.Message {
	switch m.Method {
	case "ping":
		return answered(m.Reply(transport.Object{}))
	case "logging/setLevel":
		if refusal := refuseLogLevel(m, m.Params.Text("level")); refusal != nil {
			return answered(refusal)
		}
		s.mu.Lock()
		s.logLevel = m.Params.Text("level")
		s.mu.Unlock()
		return func() *transport.Message { return s.acknowledge(m) }
	case "initialize":
		if refusal := s.gateway.refuseLoop(m, m.Params.Get("clientInfo")); refusal != nil {
			return answered(refusal)
		}
		s.greet(readGreeting(m))
	case "server/discover", "subscriptions/listen":
		return answered(m.Refuse(transport.CodeMethodNotFound, m.Method+" needs a modern protocol version in _meta"))
	}
	r := s.legacyRequest(m, out)
	return func() *transport.Message {
		switch m.Method {
		case "initialize":
			d := s.gateway.describe(ctx, r)
			return m.Reply(d.addTo(transport.Object{}.WithText("protocolVersion", readGreeting(m).Revision).With("serverInfo", d.info)))
		case "resources/subscribe":
			return s.subscribe(ctx, r)
		case "resources/unsubscribe":
			s.setSubscription(m.Params.Text("uri"), nil)
			return s.acknowledge(m)
		}
		return s.gateway.serveLegacy(ctx, r)
	}
}

func readGreeting(initialize *transport.Message) greeting {
	params := initialize.Params
	hello := greeting{params.Text("protocolVersion"), slices.Clone(params.Get("clientInfo")), params.Object("capabilities").JSON()}
	if !transport.IsLegacy(hello.Revision) {
		hello.Revision = transport.LatestLegacy
	}
	return hello
}

func (s *session) legacyRequest(m *transport.Message, out *outbox) *request {
	s.mu.Lock()
	defer s.mu.Unlock()
	client := supervisor.Client{ID: s.id, Session: legacyCaller{session: s}, Dir: s.dir, Info: s.greeting.Info, Capabilities: s.greeting.Capabilities}
	logLevel := s.logLevel
	if s.stateless() {
		// No level can be remembered, and with none a client would get no log at all.
		client, logLevel = supervisor.Client{ID: s.sharedClientID()}, "info"
	}
	return &request{Message: m, origin: s.origin, client: client, caller: legacyCaller{s, out}, logLevel: logLevel, objectOutputs: true, deserted: out.desertion()}
}

// sharedClientID groups the requests that have no session by their token.
func (o origin) sharedClientID() string { return "assistant " + o.assistant }

// acknowledge answers a request that changed the session, once the change is saved.
func (s *session) acknowledge(m *transport.Message) *transport.Message {
	if s.durable {
		s.gateway.store.update(s.id, func(record *sessionRecord) {
			s.mu.Lock()
			defer s.mu.Unlock()
			record.LogLevel, record.Subscriptions = s.logLevel, slices.Sorted(maps.Keys(s.subscriptions))
		})
	}
	return m.Reply(transport.Object{})
}

func (s *session) subscribe(ctx context.Context, r *request) *transport.Message {
	if s.stateless() {
		return r.Refuse(transport.CodeMethodNotFound, `Perch cannot report changes to a legacy client while its endpoint has mode = "stateless"`)
	}
	uri := r.Params.Text("uri")
	sub, refusal := s.gateway.subscribe(ctx, r, uri, r.client.Session.Notify)
	if refusal == nil {
		refusal = confirm(ctx, r, sub)
	}
	if refusal != nil {
		return refusal
	}
	if !s.setSubscription(uri, sub) {
		return r.Refuse(transport.CodeInternalError, "this client has too many subscriptions")
	}
	return s.acknowledge(r.Message)
}

// confirm waits for the server's word on a subscription. If that is no, it cancels it and returns the refusal.
func confirm(ctx context.Context, r *request, sub *supervisor.Subscription) *transport.Message {
	answer, err := sub.Confirm(ctx)
	if err != nil {
		answer = r.Refuse(transport.CodeInternalError, "Perch could not subscribe: "+err.Error())
	}
	if answer.Error == nil {
		return nil
	}
	sub.Cancel()
	return answer.WithID(r.ID)
}

// setSubscription replaces or, with nil, ends the session's subscription to a resource.
func (s *session) setSubscription(uri string, sub *supervisor.Subscription) bool {
	s.mu.Lock()
	unwanted := s.subscriptions[uri]
	fits := s.life.Err() == nil && (unwanted != nil || len(s.subscriptions) < maxSubscriptions)
	switch {
	case sub == nil:
		delete(s.subscriptions, uri)
	case fits:
		s.subscriptions[uri] = sub
	default:
		unwanted = sub
	}
	s.mu.Unlock()
	if unwanted != nil {
		unwanted.Cancel()
	}
	return fits
}
