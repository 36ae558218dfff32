package channels

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"perch/tests/internal/rig"
)

func TestSessionsOutliveAKilledDaemon(t *testing.T) {
	s, c := start(t, rig.Legacy)
	small := c.session(rig.Legacy, `{"elicitation":{}}`)
	large := c.session(rig.Legacy, `{"elicitation":{},"experimental":{"x":{"y":"`+strings.Repeat("z", 5000)+`"}}}`)
	plain, deleted := c.session(rig.Legacy, "{}"), c.session(rig.Legacy, "{}")
	small.result(request("logging/setLevel", `"level":"error"`))
	small.result(subscribe)
	rig.Receive(t, s.subscribed, "the subscription")
	deleted.do(http.MethodDelete, "", http.StatusOK)
	held := small.open(call("hold"))
	held.expect("method", progress)

	s.perch.Kill()
	s.perch.Serve()
	s.perch.WaitRunning("s")

	small.at(s.perch.URL("/mcp")).post(ping, http.StatusNotFound)
	deleted.post(ping, http.StatusNotFound)
	rig.RequireText(t, small.resume(held.lastID).expect("id", "7").Raw, "lost")
	small.at(s.perch.URL("/mcp")).post(ping, http.StatusNotFound) // now that it is in memory, too

	for _, capable := range []client{small, large} {
		asking := capable.open(call("ask"))
		id := asking.expect("method", "elicitation/create").Get("id").Raw
		capable.post(`{"jsonrpc":"2.0","id":`+id+`,"result":{"action":"decline"}}`, http.StatusAccepted)
		asking.expect(answer, "decline")
	}
	rig.RequireText(t, plain.result(call("ask")).Raw, "elicitation")

	logs := small.open(call("log"))
	logs.expect("params.level", "error")
	logs.expect(answer, "done")

	standing := small.open("")
	standing.skipTo("method", "notifications/tools/list_changed")
	rig.Receive(t, s.subscribed, "the subscription to be renewed")
	s.update()
	standing.skipTo("method", updated)
}

func TestAnotherAssistantCannotUseASessionsID(t *testing.T) {
	t.Parallel()
	perch := rig.New(t)
	rig.Replace(t, filepath.Join(perch.Home, "tokens.json"),
		`{"version":1,"assistants":[{"name":"default","token":"first"},{"name":"other","token":"second"}]}`)
	perch.Serve()
	mine := visit(t, perch, "/mcp").session(rig.Legacy, "{}")
	for range 2 {
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
			mine.with(rig.Bearer("second")).do(method, ping, http.StatusNotFound)
		}
		mine.result(ping)
		perch.Kill()
		perch.Serve()
	}
}
