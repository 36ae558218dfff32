package channels

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"perch/tests/internal/rig"
	"perch/transport"
)

func TestBadInputGetsItsErrorAndLeavesTheSessionWorking(t *testing.T) {
	s, c := start(t, rig.Legacy)
	c = c.session(rig.Legacy, "{}")
	deep := request("ping", `"a":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000))
	for _, malformed := range []string{"", "{", ping + ping, "[" + ping, `{"a":01}`, deep, "[" + deep + "]"} {
		c.refused(malformed, http.StatusBadRequest, -32700)
	}
	for _, invalid := range []string{"5", "{}", `{"id":1,"method":"ping"}`, `{"jsonrpc":"2.0","id":null,"method":"ping"}`} {
		c.refused(invalid, http.StatusBadRequest, -32600)
	}
	c.refused(initialize(rig.Legacy, `{"x":"`+strings.Repeat("x", 1<<20)+`"}`), http.StatusBadRequest, -32602)
	c.with("Content-Type: text/plain").post(ping, http.StatusUnsupportedMediaType)
	c.with("Content-Type: Application/JSON; charset=utf-8").result(ping)
	c.at(s.perch.URL("/mcp")).session(rig.Legacy, "{}").refused(call("s__missing"), http.StatusOK, -32602)
}

// spaces is a body without an end.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestABodyPastTheLimitIsRefusedBeforeItsEnd(t *testing.T) {
	t.Parallel()
	c := visit(t, rig.Start(t), "/mcp")
	rest, neverEnding := io.Pipe()
	defer neverEnding.Close()
	// One chunk's worth more, so that the client's buffer does not hold back the byte that counts.
	resp := c.send(http.MethodPost, io.MultiReader(io.LimitReader(spaces{}, transport.MaxMessageSize+32<<10), rest))
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusRequestEntityTooLarge {
		t.Fatalf("got %s", resp.Status)
	}
}
