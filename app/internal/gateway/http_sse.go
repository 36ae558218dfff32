package gateway

import (
	"crypto/rand"
	"net/http"
)

// serveSSE serves the HTTP+SSE transport: a GET opens a session, which ends with
// its stream, and names the address that takes the client's POSTs.
func (g *Gateway) serveSSE(v *visit) {
	id := v.req.URL.Query().Get("session")
	switch {
	case v.req.Method == http.MethodGet:
		ctx, cancel := v.lifetime()
		defer cancel()
		id = rand.Text()
		s, release := g.sessions.use(id, v.origin, func() *session { return g.newSession(g.life, v.origin, id) })
		defer g.sessions.drop(id)
		defer release()
		v.stream(s.out.attend(ctx, fromNow), "event: endpoint\ndata: "+v.req.URL.EscapedPath()+"?session="+id+"\n\n")
	case v.req.Method != http.MethodPost || id == "":
		v.refuseMethod("GET", "this route serves the HTTP+SSE transport; for streamable HTTP use the one that ends in mcp")
	default:
		s, release := g.sessions.use(id, v.origin, func() *session { return nil })
		if s != nil {
			defer release()
		}
		if s == nil || s.durable {
			v.fail(http.StatusNotFound, "unknown session; open the event stream again")
			return
		}
		s.out.awaitRoom(v.req.Context())
		messages, _ := v.readMessages()
		for _, m := range messages {
			s.receive(m, s.out)
		}
		if messages != nil {
			v.w.WriteHeader(http.StatusAccepted)
		}
	}
}
