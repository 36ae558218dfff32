package gateway

import (
	"context"
	"net/http"
	"time"

	"perch/supervisor"
	"perch/transport"
)

// modernPatience is how long an answer may take to go out as plain JSON. Its status
// depends on it, but some assistants give up on a silent request, so then a stream is opened.
const modernPatience = 30 * time.Second

func (g *Gateway) postModern(v *visit, m *transport.Message) {
	revision := v.req.Header.Get(transport.HeaderRevision)
	var refusal *transport.Message
	switch {
	case !isModern(m) && revision != transport.LatestModern:
		refusal = refuseRevision(m, revision)
	case m.IsResponse():
		refusal = m.Refuse(transport.CodeInvalidRequest, "a modern client sends no responses")
	case !m.IsRequest():
		if m.Method != "notifications/cancelled" { // without a session, its id could be anybody's
			g.passNotification(v.route, v.sharedClientID(), m)
		}
		v.w.WriteHeader(http.StatusAccepted)
		return
	default:
		refusal = refuseMalformed(m)
	}
	if refusal == nil {
		if err := transport.CheckHeaders(v.req.Header, m); err != nil {
			refusal = m.Refuse(transport.CodeHeaderMismatch, err.Error())
		}
	}
	if refusal != nil {
		v.reply(http.StatusBadRequest, refusal)
		return
	}

	ctx, cancel := v.lifetime() // so closing the stream cancels the request
	defer cancel()
	out := newOutbox(1)
	defer out.discard()
	r := &request{Message: m, origin: v.origin, client: supervisor.Client{ID: v.sharedClientID()}, mirrored: v.req.Header}
	v.serveInline(out, func() { out.respond(g.serveModern(ctx, r, out)) }, func() { v.deliverModern(ctx, out) })
}

func (v *visit) deliverModern(ctx context.Context, out *outbox) {
	switch responses, plain := out.awaitResponses(ctx, modernPatience); {
	case plain && len(responses) == 1:
		v.reply(modernStatus(responses[0]), responses[0])
	case plain || ctx.Err() != nil:
		v.interrupted()
	default:
		v.stream(out.attend(ctx, fromNow), "")
	}
}

func modernStatus(answer *transport.Message) int {
	switch answer.ErrorCode() {
	case transport.CodeMethodNotFound:
		return http.StatusNotFound
	case transport.CodeHeaderMismatch, transport.CodeMissingCapability, transport.CodeUnsupportedRevision:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
