package gateway

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"perch/transport"
)

// stallLimit is how long a client may take over one read or write.
const stallLimit = time.Minute

// visit is one admitted HTTP request.
type visit struct {
	origin
	w     http.ResponseWriter
	req   *http.Request
	grant *grant
}

// ServeHTTP serves the endpoint's routes.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	v := &visit{w: w, req: req}
	if !IsLocal(req) {
		v.fail(http.StatusForbidden, "Perch serves only this computer: the Host or Origin header names another")
		return
	}
	access := g.access.Load()
	if v.grant = access.admit(req); v.grant == nil {
		w.Header().Set("WWW-Authenticate", `Bearer realm="Perch"`)
		w.Header().Set("Server", "Perch/"+g.options.Version) // by which Perch knows its own URL
		v.fail(http.StatusUnauthorized, "send the header \"Authorization: Bearer TOKEN\"; `perch token` prints the token")
		return
	}
	v.assistant = v.grant.assistant

	var channel string
	switch parts := strings.Split(strings.Trim(req.URL.Path, "/"), "/"); {
	case len(parts) == 1:
		channel = parts[0]
	case len(parts) == 3 && parts[0] == "servers":
		if v.route.server, channel = parts[1], parts[2]; g.supervisor.Server(v.route.server) == nil {
			v.fail(http.StatusNotFound, fmt.Sprintf("there is no server named %.200q; `perch status` lists them", v.route.server))
			return
		}
	}
	switch channel {
	case "mcp":
		g.serveStreamable(v, access.endpoint.Mode)
	case "sse":
		g.serveSSE(v)
	default:
		v.fail(http.StatusNotFound, "Perch serves /mcp and /servers/NAME/mcp, and the same with sse in place of mcp")
	}
}

// lifetime ends when the client leaves, its token is revoked or Perch stops.
func (v *visit) lifetime() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(v.req.Context())
	stop := context.AfterFunc(v.grant.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// readMessages reads a POST. If it is not one message or a batch, it answers and returns nil.
func (v *visit) readMessages() (messages []*transport.Message, isBatch bool) {
	const maxBatch = 1000
	if kind, _, _ := mime.ParseMediaType(v.req.Header.Get("Content-Type")); kind != "application/json" {
		v.fail(http.StatusUnsupportedMediaType, "the Content-Type must be application/json")
		return nil, false
	}
	controller := http.NewResponseController(v.w)
	_ = controller.SetReadDeadline(time.Now().Add(stallLimit))
	body, err := transport.ReadBody(v.req.Body, v.req.ContentLength)
	if errors.Is(err, transport.ErrTooLarge) {
		v.fail(http.StatusRequestEntityTooLarge, err.Error())
		return nil, false
	} else if err != nil {
		v.fail(http.StatusBadRequest, "cannot read the request: "+err.Error())
		return nil, false
	}
	_ = controller.SetReadDeadline(time.Time{})

	messages, isBatch, refusal := parseMessages(body)
	if refusal == nil && len(messages) > maxBatch {
		refusal = new(transport.Message).Refuse(transport.CodeInvalidRequest, "a batch may have 1,000 messages at most")
	}
	if refusal != nil {
		v.reply(http.StatusBadRequest, refusal)
		return nil, false
	}
	return messages, isBatch
}

// parseMessages reads one message or a batch. One bad message refuses the whole batch.
func parseMessages(data []byte) (messages []*transport.Message, isBatch bool, refusal *transport.Message) {
	items := transport.ParseArray(data)
	if isBatch = len(items) > 0; !isBatch {
		items = append(items, data)
	}
	for _, item := range items {
		m, err := transport.ParseMessage(item)
		if bad, ok := errors.AsType[*transport.BadMessageError](err); ok {
			return nil, isBatch, bad.Reply()
		}
		messages = append(messages, m)
	}
	return messages, isBatch, nil
}

// accepts reports whether the client takes a media type. One that names none takes all.
func (v *visit) accepts(kind string) bool {
	accepted := strings.Join(v.req.Header["Accept"], ",")
	return accepted == "" || strings.Contains(accepted, kind) || strings.Contains(accepted, "*/*")
}

// fail refuses an HTTP request as a whole.
func (v *visit) fail(status int, reason string) {
	v.reply(status, new(transport.Message).Refuse(transport.CodeInvalidRequest, reason))
}

func (v *visit) refuseMethod(allowed, reason string) {
	v.w.Header().Set("Allow", allowed)
	v.fail(http.StatusMethodNotAllowed, reason)
}

func (v *visit) reply(status int, m *transport.Message) {
	v.beginJSON(status)
	_, _ = m.WriteTo(v.w) // a client that has left needs no answer
}

func (v *visit) beginJSON(status int) {
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(stallLimit))
	v.w.Header().Set("Content-Type", "application/json")
	v.w.WriteHeader(status)
}

// stream answers with an outbox's messages as events, after an opening that may be empty.
func (v *visit) stream(ctx context.Context, out *outbox, opening string) {
	const keepAlive = 15 * time.Second
	header := v.w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Accel-Buffering", "no")
	controller := http.NewResponseController(v.w)
	fmt.Fprint(v.w, opening)
	_ = controller.Flush() // a failure shows again below

	out.drain(ctx, keepAlive, func(batch []entry) error {
		_ = controller.SetWriteDeadline(time.Now().Add(stallLimit))
		if len(batch) == 0 {
			fmt.Fprint(v.w, ":\n\n")
		}
		for _, e := range batch {
			id := ""
			if out.name != "" {
				id = eventID(out.name, e.number)
			}
			if err := transport.WriteEvent(v.w, id, e.message); err != nil {
				return err
			}
		}
		return controller.Flush()
	})
}
