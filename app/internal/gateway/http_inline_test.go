package gateway

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"perch/transport"

	"github.com/stretchr/testify/require"
)

func TestHangingUpEndsOnlyAStreamThatWasWrittenWhole(t *testing.T) {
	for _, stalled := range []bool{false, true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if stalled {
				_ = http.NewResponseController(w).SetWriteDeadline(time.Unix(1, 0))
			}
			fmt.Fprint(w, "data: {}\n\n")
			(&visit{w: w, req: req}).hangUp()
		}))
		t.Cleanup(server.Close)
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close() })
		fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
		sent, err := io.ReadAll(conn)
		require.NoError(t, err)
		require.Equal(t, !stalled, strings.HasSuffix(string(sent), "0\r\n\r\n"), "stalled: %v, sent: %q", stalled, sent)
	}
}

func TestACallThatAStopEndedBeforeDeliveryBeganIsToldSo(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	// A stop reaches the token's life and the call in either order.
	for _, granted := range []context.Context{stopped, t.Context()} {
		for era, deliver := range map[string]func(*visit, *outbox){
			"legacy": func(v *visit, out *outbox) {
				(&Gateway{life: stopped}).deliverLegacy(v, &session{}, out, &transport.Message{Method: "tools/call"}, false)
			},
			"modern": func(v *visit, out *outbox) { v.deliverModern(granted, out) },
		} {
			out, reply := newOutbox(1), httptest.NewRecorder()
			out.respond(nil)
			deliver(&visit{w: reply, req: httptest.NewRequest(http.MethodPost, "/mcp", nil), grant: &grant{life: granted}}, out)
			require.Equal(t, http.StatusServiceUnavailable, reply.Code, era)
		}
	}
}
