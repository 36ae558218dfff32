package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"perch/transport"
)

// isModern reports whether a message's _meta puts it in the modern era.
func isModern(m *transport.Message) bool {
	meta := m.Meta()
	return meta.Has(transport.MetaRevision) && !transport.IsLegacy(meta.Text(transport.MetaRevision))
}

// refuseMalformed checks the fields that every modern request must have.
func refuseMalformed(m *transport.Message) *transport.Message {
	meta := m.Meta()
	if meta.Text(transport.MetaRevision) == "" || meta.Object(transport.MetaCapabilities) == nil {
		return m.Refuse(transport.CodeInvalidParams, fmt.Sprintf("params._meta needs %q and %q", transport.MetaRevision, transport.MetaCapabilities))
	}
	if meta.Has(transport.MetaLogLevel) {
		return refuseLogLevel(m, meta.Text(transport.MetaLogLevel))
	}
	return nil
}

var revisions = func() json.RawMessage {
	var quoted []json.RawMessage
	for _, revision := range transport.Revisions() {
		quoted = append(quoted, transport.Quote(revision))
	}
	return transport.JoinArray(quoted)
}()

func refuseRevision(m *transport.Message, requested string) *transport.Message {
	refusal := m.Refuse(transport.CodeUnsupportedRevision, "unsupported protocol version")
	refusal.Error = refusal.Error.With("data", transport.Object{}.With("supported", revisions).WithText("requested", requested).JSON())
	return refusal
}

// serveModern answers a modern request. What comes before the answer goes to out.
func (g *Gateway) serveModern(ctx context.Context, r *request, out *outbox) *transport.Message {
	if refusal := refuseMalformed(r.Message); refusal != nil {
		return refusal
	}
	meta := r.Meta()
	if revision := meta.Text(transport.MetaRevision); revision != transport.LatestModern {
		return refuseRevision(r.Message, revision)
	}
	r.client.Info, r.client.Capabilities = meta.Get(transport.MetaClientInfo), meta.Get(transport.MetaCapabilities)
	r.logLevel = meta.Text(transport.MetaLogLevel)
	if refusal := g.refuseLoop(r.Message, r.client.Info); refusal != nil {
		return refusal
	}

	var answer *transport.Message
	switch r.Method {
	case "initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe":
		return r.Refuse(transport.CodeMethodNotFound, r.Method+" is not part of protocol "+transport.LatestModern)
	case "server/discover":
		d := g.describe(ctx, r)
		d.capabilities = d.capabilities.Without("tasks") // the modern kind is an extension
		result := transport.Object{}.With("supportedVersions", revisions).With("_meta", transport.Object{}.With(transport.MetaServerInfo, d.info).JSON())
		answer = r.Reply(d.addTo(result))
	case "subscriptions/listen":
		answer = g.listen(ctx, r, out)
	case "tools/call", "prompts/get", "resources/read":
		answer = g.serveRound(ctx, r, out)
	default:
		r.caller = newModernCaller(r, out)
		answer = g.dispatch(ctx, r)
	}
	return forModernClient(r.Method, answer)
}

// forModernClient adds what a modern response must have and a legacy one lacks.
func forModernClient(method string, answer *transport.Message) *transport.Message {
	switch {
	case answer == nil:
		return nil
	case answer.ErrorCode() == transport.CodeResourceNotFound:
		renumbered := *answer
		renumbered.Error = answer.Error.With("code", answer.Refuse(transport.CodeInvalidParams, "").Error.Get("code"))
		return &renumbered
	case answer.Error != nil:
		return answer
	}
	result := answer.Result
	if !result.Has("resultType") {
		result = result.WithText("resultType", "complete")
	}
	cacheable := method == "server/discover" || method == "resources/read" || strings.HasSuffix(method, "/list")
	if cacheable && result.Text("resultType") == "complete" {
		if !result.Has("ttlMs") {
			result = result.With("ttlMs", json.RawMessage("0"))
		}
		if !result.Has("cacheScope") {
			result = result.WithText("cacheScope", "private")
		}
	}
	return answer.WithResult(result)
}

// modernCaller reaches a modern client on its request's stream, where nothing can be asked.
type modernCaller struct {
	out      *outbox
	logLevel string
	token    json.RawMessage
}

func newModernCaller(r *request, out *outbox) *modernCaller {
	return &modernCaller{out, r.logLevel, r.Meta().Get(transport.MetaProgressToken)}
}

func (c *modernCaller) Notify(m *transport.Message) {
	switch m.Method {
	case "notifications/message":
		if c.logLevel == "" || !isAtLeast(m.Params.Text("level"), c.logLevel) {
			return
		}
	case "notifications/progress":
		if c.token == nil {
			return
		}
		m = m.WithParams(m.Params.With(transport.MetaProgressToken, c.token)) // each round has its own
	case "notifications/elicitation/complete":
		return // the modern era has none
	}
	c.out.push(m)
}

func (c *modernCaller) Ask(_ context.Context, m *transport.Message) *transport.Message {
	return m.Refuse(transport.CodeMethodNotFound, "the client cannot be asked anything during this kind of request")
}
