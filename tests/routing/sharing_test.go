package routing

import (
	"errors"
	"strings"
	"testing"

	"perch/tests/internal/rig"
)

const (
	logStep   = `"send":[{"method":"notifications/message","params":{"level":"error","data":"a secret"}}]`
	wantsLogs = `"io.modelcontextprotocol/logLevel":"debug"`
)

func awaitLog(t *testing.T, perch *rig.Perch, text string) {
	t.Helper()
	rig.Eventually(t, func() error {
		if log := perch.Run("logs", "a"); !strings.Contains(log, text) {
			return errors.New(text + " is not in:\n" + log)
		}
		return nil
	})
}

func TestSoleSenderGetsLogsAndRequests(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		a := newServer(t, "a", rig.Legacy)
		url := start(t, a).URL("/mcp")
		c, idle := connect(t, url, era, askable), connect(t, url, rig.Legacy, askable)
		if !c.modern { // a session may have several calls in flight
			gate, open := newGate(t)
			defer open()
			c.begin("tools/call", call("a__do", `{"after":`+gate+`}`))
			a.awaitRead("tools/call", 1)
		}
		_, response := c.converse(call("a__do", `{`+logStep+`,"ask":`+question+`}`), accept, wantsLogs)
		want(t, response, "result.answer", accept)
		c.await("a secret", 1)
		idle.requireNone("a secret")
		idle.requireNone("elicitation/create")
	})
}

func TestAmbiguousMessagesReachNobodyAndCallsThenTakeTurns(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		a := newServer(t, "a", rig.Legacy)
		perch := start(t, a)
		one, two := connect(t, perch.URL("/mcp"), era, askable), connect(t, perch.URL("/mcp"), era, askable)
		gate, open := newGate(t)
		held := one.begin("tools/call", call("a__do", `{"after":`+gate+`}`), wantsLogs)
		a.awaitRead("tools/call", 1)

		refused := two.request("tools/call", call("a__do", `{`+logStep+`,"ask":`+question+`}`), wantsLogs)
		rig.RequireText(t, refused.Get("result.answer.message").Str, "several clients")
		awaitLog(t, perch, "a secret")
		awaitLog(t, perch, "refused elicitation/create: several clients")
		open()
		held()
		for _, c := range []*client{one, two} {
			c.requireNone("a secret")
			c.requireNone("Which bird?")
		}

		// The same again now works, even after a restart, since the second call waits for the first.
		perch.Run("restart", "a")
		gate, open = newGate(t)
		held = one.begin("tools/call", call("a__do", `{"after":`+gate+`}`))
		a.awaitRead("tools/call", 3)
		waiting := two.begin("tools/call", call("a__do", `{`+logStep+`}`), wantsLogs)
		perch.Run("status") // time for a call that does not wait to show itself
		a.awaitRead("tools/call", 3)
		open()
		held()
		waiting()
		two.await("a secret", 1)
		one.requireNone("a secret")
	})
}

func TestWaitForATurnIsBounded(t *testing.T) {
	t.Parallel()
	a := newServer(t, "a", rig.Legacy)
	perch := rig.Start(t, rig.NoAuth, a.Entry("a", `read_timeout = "2s"`))
	perch.WaitRunning("a")
	c, ask := connect(t, perch.URL("/mcp"), rig.Modern, askable), `{"ask":`+question+`}`
	parked := c.call("a__do", ask) // it waits for a person, and so does not time out
	rig.RequireText(t, c.call("a__do", ask).Raw, "take turns")

	busy := c.call("a__do", "{}")
	want(t, busy, "result.isError", "true")
	rig.RequireText(t, busy.Raw, "one client at a time", "read_timeout", "scope")
	want(t, c.request("tools/call", retry(call("a__do", ask), parked, accept)), "result.answer", accept)
	want(t, c.call("a__do", "{}"), "result.answer", "")
	a.awaitRead("tools/call", 3)
}
