package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"perch/transport"
)

const (
	// stallLimit is how long a client may take over one read or write.
	stallLimit = time.Minute
	maxBatch   = 1000
	// maxGreeting bounds what a session keeps of initialize, in memory and on disk.
	maxGreeting = 256 << 10
)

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

	who := access.byName[v.assistant]
	g.saw(who)

	var server, profile, channel string
	switch parts := strings.Split(strings.Trim(req.URL.Path, "/"), "/"); {
	case len(parts) == 1:
		channel = parts[0]
	case len(parts) == 3 && parts[0] == "servers" && parts[1] != "":
		server, channel = parts[1], parts[2]
	case len(parts) == 3 && parts[0] == "profiles" && parts[1] != "":
		profile, channel = parts[1], parts[2]
	}
	asked, status, err := g.routeFor(access, who, server, profile)
	if v.route = asked; err != nil {
		v.fail(status, err.Error())
		return
	}
	switch channel {
	case "mcp":
		g.serveStreamable(v, access.endpoint.Mode)
	case "sse":
		g.serveSSE(v)
	default:
		v.fail(http.StatusNotFound, "Perch serves /mcp, /servers/NAME/mcp and /profiles/NAME/mcp, and the same with sse in place of mcp")
	}
}

// lifetime ends when the client leaves, its token is revoked or Perch stops.
func (v *visit) lifetime() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(v.grant.life) // a stop must show at once; a client that left can wait
	stop := context.AfterFunc(v.req.Context(), cancel)
	return ctx, func() { stop(); cancel() }
}

// readMessages reads a POST. If it is not one message or a batch, it answers and returns nil.
func (v *visit) readMessages() (messages []*transport.Message, isBatch bool) {
	if kind, _, _ := strings.Cut(v.req.Header.Get("Content-Type"), ";"); !strings.EqualFold(strings.TrimSpace(kind), "application/json") {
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
	if refusal != nil {
		v.reply(http.StatusBadRequest, refusal)
		return nil, false
	}
	return messages, isBatch
}

// splitBatch returns a batch's items, but stops at one past the limit, so that
// millions of tiny ones cost no memory. For anything else it returns nil.
func splitBatch(data []byte) (items []json.RawMessage) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) || !json.Valid(data) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, _ = decoder.Token() // it is valid, so neither this nor Decode fails
	for decoder.More() && len(items) <= maxBatch {
		var item json.RawMessage
		_ = decoder.Decode(&item)
		items = append(items, item)
	}
	return items
}

// parseMessages reads one message or a batch. One bad message refuses the whole batch.
func parseMessages(data []byte) (messages []*transport.Message, isBatch bool, refusal *transport.Message) {
	items := splitBatch(data)
	if len(items) > maxBatch {
		return nil, true, new(transport.Message).Refuse(transport.CodeInvalidRequest, "a batch may have 1,000 messages at most")
	}
	if isBatch = len(items) > 0; !isBatch {
		items = append(items, data)
	}
	for _, item := range items {
		m, err := transport.ParseMessage(item)
		if bad, ok := errors.AsType[*transport.BadMessageError](err); ok {
			return nil, isBatch, bad.Reply()
		}
		if isBatch && (m.Method == "initialize" || isModern(m)) {
			return nil, true, new(transport.Message).Refuse(transport.CodeInvalidRequest, "neither initialize nor a modern message may be in a batch; send it by itself")
		}
		if m.Method == "initialize" && len(m.Params.Get("clientInfo"))+len(m.Params.Get("capabilities")) > maxGreeting {
			return nil, false, m.Refuse(transport.CodeInvalidParams, "clientInfo and capabilities may have 256 KiB together at most")
		}
		messages = append(messages, m)
	}
	return messages, isBatch, nil
}

// accepts reports whether the client takes a media type. One that names none takes all.
func (v *visit) accepts(kind string) bool {
	accepted := strings.ToLower(strings.Join(v.req.Header["Accept"], ","))
	return accepted == "" || strings.Contains(accepted, kind) || strings.Contains(accepted, "*/*")
}

// fail refuses an HTTP request as a whole.
func (v *visit) fail(status int, reason string) {
	v.reply(status, new(transport.Message).Refuse(transport.CodeInvalidRequest, reason))
}

// interrupted answers a request whose lifetime ended before its answer came.
func (v *visit) interrupted() {
	v.w.Header().Set("Connection", "close") // hangUp may follow
	v.fail(http.StatusServiceUnavailable, "Perch stopped, or the token was replaced, before the answer came; check whether the call took effect before you make it again")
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
func (v *visit) stream(r *reader, opening string) {
	const keepAlive = 15 * time.Second
	header := v.w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Accel-Buffering", "no")
	controller := http.NewResponseController(v.w)
	fmt.Fprint(v.w, opening)
	_ = controller.Flush() // a failure shows again below

	r.drain(keepAlive, func(batch []entry) error {
		_ = controller.SetWriteDeadline(time.Now().Add(stallLimit))
		if len(batch) == 0 {
			fmt.Fprint(v.w, ":\n\n")
		}
		for _, e := range batch {
			if err := r.ctx.Err(); err != nil {
				return err
			}
			id := ""
			if r.out.name != "" {
				id = eventID(r.out.name, e.number)
			}
			if err := transport.WriteEvent(v.w, id, e.message); err != nil {
				return err
			}
		}
		return controller.Flush()
	})
}
