package routing

import (
	"strings"
	"testing"

	"perch/tests/internal/rig"
)

// odd is what a decoder would round, reorder or respell.
func odd(label string) string {
	return `"x-` + label + `":{"z":9007199254740993,"a":[1.10,1e400,-0,"\u00e9<"],"n":null}`
}

func TestUnknownFieldsAndNumbersCrossUnchanged(t *testing.T) {
	eachPair(t, func(t *testing.T, perch *rig.Perch, a *server, era string) {
		for route, tool := range map[string]string{"/mcp": "a__do", "/servers/a/mcp": "do"} {
			c, mark := connect(t, perch.URL(route), era, askable), func(label string) string { return odd(tool + label) }
			fields := func(label string) string { return mark(label) + `,"_meta":{` + mark(label+"-meta") + `}` }
			content := `"content":[{"type":"image","data":"AA==","mimeType":"image/png"},{"type":"audio","data":"AQ==","mimeType":"audio/wav",` + mark("block") + `}]`
			steps := `{"ask":{"method":"elicitation/create","params":{` + fields("ask") + `}},"result":{` + content + `,` + fields("result") + `}}`

			asked, response := c.converse(with(call(tool, steps), mark("params")), with(accept, fields("answer")), mark("meta"))
			rig.RequireText(t, asked.Raw, fields("ask"))
			rig.RequireText(t, response.Raw, content, fields("result"))
			rig.RequireText(t, a.journal(), steps, mark("params"), mark("meta"), fields("answer"))
		}
		failure := `{"code":-31000,"message":"no","data":{` + odd("data") + `},` + odd("error") + `}`
		want(t, connect(t, perch.URL("/mcp"), era, "{}").call("a__do", `{"error":`+failure+`}`), "error", failure)
	})
}

func TestClientWithoutTheCapabilityCausesAnError(t *testing.T) {
	eachPair(t, func(t *testing.T, perch *rig.Perch, a *server, era string) {
		for _, test := range []struct{ capabilities, ask string }{
			{`{}`, question},
			{`{"elicitation":{}}`, `{"method":"elicitation/create","params":{"mode":"url","url":"https://example.com"}}`},
			{`{"elicitation":{"url":{}}}`, question},
			{`{}`, `{"method":"sampling/createMessage","params":{}}`},
			{`{"sampling":{}}`, `{"method":"sampling/createMessage","params":{"tools":[]}}`},
		} {
			c := connect(t, perch.URL("/mcp"), era, test.capabilities)
			response := c.call("a__do", `{"ask":`+test.ask+`}`)
			if c.modern && a.Env["CHILD_ERA"] == rig.Modern {
				// These two settle it themselves, so the server must know what the client lacks.
				rig.RequireText(t, a.journal(), `clientCapabilities":`+test.capabilities)
				want(t, response, "result.requestState", "the child's")
			} else {
				rig.RequireText(t, response.Raw, "the client does not support")
			}
		}
	})
}

func TestExtensionsCrossOnlyOnTheServersOwnRoute(t *testing.T) {
	eachPair(t, func(t *testing.T, perch *rig.Perch, a *server, era string) {
		params := `{"arguments":{"send":[{"method":"notifications/birds/seen","params":{` + odd("seen") + `}}],"result":{` + odd("count") + `}}}`
		c := connect(t, perch.URL("/servers/a/mcp"), era, "{}")
		rig.RequireText(t, c.request("birds/count", params).Get("result").Raw, odd("count"))
		want(t, c.await("notifications/birds/seen", 1), "params", "{"+odd("seen")+"}")
		if !c.modern {
			c.post(`{"method":"notifications/birds/fed","params":{` + odd("fed") + `}}`)
			a.awaitRead(odd("fed"), 1)
		}
		want(t, connect(t, perch.URL("/mcp"), era, "{}").request("birds/count", params), "error.code", "-32601")
	})
}

func TestRequestStateWorksOnceAndOnlyForItsRequest(t *testing.T) {
	t.Parallel()
	a := newServer(t, "a", rig.Legacy)
	perch := start(t, a, newServer(t, "b", rig.Legacy))
	c, steps := connect(t, perch.URL("/mcp"), rig.Modern, askable), `{"ask":`+question+`}`
	params := call("a__do", steps)
	first := c.request("tools/call", params)
	state := first.Get("result.requestState").Str

	for _, wrong := range []string{
		strings.Replace(retry(params, first, accept), state, state[:len(state)-4]+"AAAA", 1),
		strings.Replace(retry(params, first, accept), state, "invented", 1),
		retry(call("b__do", steps), first, accept),
		retry(call("a__do", with(steps, `"other":1`)), first, accept),
	} {
		want(t, c.request("tools/call", wrong), "error.code", "-32602")
	}

	second := c.request("tools/call", with(params, `"requestState":"`+state+`"`))
	want(t, second, "result.inputRequests", first.Get("result.inputRequests").Raw)
	want(t, c.request("tools/call", retry(params, first, accept)), "error.code", "-32602")
	want(t, c.request("tools/call", retry(params, second, accept)), "result.answer", accept)
	want(t, c.request("tools/call", retry(params, second, accept)), "error.code", "-32602")
	a.awaitRead("tools/call", 1)
}

func TestParkedCallReportsItsServersCrash(t *testing.T) {
	t.Parallel()
	a := newServer(t, "a", rig.Legacy)
	perch := start(t, a)
	c, params := connect(t, perch.URL("/mcp"), rig.Modern, askable), call("a__do", `{"ask":`+question+`}`)
	asked := c.request("tools/call", params)
	perch.KillServer("a")
	want(t, c.request("tools/call", retry(params, asked, accept)), "result.isError", "true")
	a.awaitRead("tools/call", 1)
}

func TestURLErrorBecomesAQuestionForAModernClient(t *testing.T) {
	const data = `{"elicitations":[{"mode":"url","url":"https://example.com/login","message":"Log in","elicitationId":"e"}]}`
	params := call("a__do", `{"error":{"code":-32042,"message":"log in first","data":`+data+`}}`)
	t.Parallel()
	for action, calls := range map[string]int{"accept": 2, "decline": 1} {
		t.Run(action, func(t *testing.T) {
			a := newServer(t, "a", rig.Legacy)
			asked, response := connect(t, start(t, a).URL("/mcp"), rig.Modern, askable).converse(params, `{"action":"`+action+`"}`)
			want(t, asked, "params.url", "https://example.com/login")
			if action == "accept" {
				want(t, response, "result.resultType", "complete")
			} else {
				want(t, response, "error.data", data)
			}
			a.awaitRead("tools/call", calls)
		})
	}
	t.Run("legacy", func(t *testing.T) {
		c := connect(t, start(t, newServer(t, "a", rig.Legacy)).URL("/mcp"), rig.Legacy, askable)
		want(t, c.request("tools/call", params), "error.code", "-32042")
	})
}
