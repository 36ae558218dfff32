package routing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/app/control"
	"perch/tests/internal/rig"
)

func TestStormOfListChangesIsCoalesced(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		const changed = "notifications/tools/list_changed"
		a := newServer(t, "a", rig.Legacy)
		c := connect(t, start(t, a).URL("/mcp"), era, "{}")
		if c.modern {
			c.begin("subscriptions/listen", `{"notifications":{"toolsListChanged":true}}`)
			c.await("acknowledged", 1)
		}
		c.call("a__do", `{"times":5000,"send":[{"method":"`+changed+`"}]}`)
		c.await(changed, 1)
		want(t, c.request("tools/list", "{}"), "result.tools.#.name", `["a__do"]`)
		if reads, told := strings.Count(a.journal(), `"tools/list"`), len(c.received(changed)); reads > 100 || told > 100 {
			t.Errorf("5,000 changes caused %d reads and %d notifications", reads, told)
		}
	})
}

func TestMalformedDisabledAndUnknownTools(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		a := newServer(t, "a", era, "tools", doTool+`,{"name":"bad","inputSchema":{"type":"string"}},{"name":"off","inputSchema":{"type":"object"}}`)
		perch := rig.Start(t, rig.NoAuth, a.Entry("a", `disabled_tools = ["of*"]`))
		perch.WaitRunning("a")
		c := connect(t, perch.URL("/mcp"), era, "{}")
		want(t, c.request("tools/list", "{}"), "result.tools.#.name", `["a__do"]`)
		rig.RequireText(t, perch.Run("status"), "bad", "inputSchema")

		for tool, cause := range map[string]string{"a__off": "disabled_tools", "a__none": "unknown tool", "b__do": "unknown tool", "do": "unknown tool"} {
			response := c.call(tool, "{}")
			want(t, response, "error.code", "-32602")
			rig.RequireText(t, response.Raw, cause)
		}
		own := connect(t, perch.URL("/servers/a/mcp"), era, "{}")
		rig.RequireText(t, own.call("off", "{}").Raw, "disabled_tools")
		want(t, own.request("tools/call", `{"name":"do","Name":"off"}`), "error.code", "-32602")
		a.awaitRead("tools/call", 0)
	})
}

func TestDownServerKeepsItsToolsAndSaysWhy(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		a := newServer(t, "a", rig.Legacy)
		perch := rig.Start(t, rig.NoAuth, a.Entry("a", "retry = false"))
		perch.WaitRunning("a")
		rig.Check(t, os.RemoveAll(filepath.Dir(a.Env["CHILD_JOURNAL"]))) // without which it cannot start
		perch.KillServer("a")
		perch.WaitState("a", control.Failed)

		c := connect(t, perch.URL("/mcp"), era, "{}")
		want(t, c.request("tools/list", "{}"), "result.tools.#.name", `["a__do"]`)
		response := c.call("a__do", "{}")
		want(t, response, "result.isError", "true")
		rig.RequireText(t, response.Get("result.content.0.text").Str, `no answer from the server "a"`)
	})
}

func TestPerchRefusesToBeItsOwnServer(t *testing.T) {
	t.Parallel()
	for name, parts := range map[string]func(*testing.T, *rig.Perch) []string{
		"URL, open endpoint": func(_ *testing.T, p *rig.Perch) []string {
			return []string{rig.NoAuth, (&rig.Peer{URL: p.URL("/mcp")}).Entry("self")}
		},
		"URL without the token": func(_ *testing.T, p *rig.Perch) []string {
			return []string{(&rig.Peer{URL: p.URL("/mcp")}).Entry("self")}
		},
		"URL with the token": func(_ *testing.T, p *rig.Perch) []string {
			return []string{(&rig.Peer{URL: p.URL("/mcp")}).Entry("self", `headers = { Authorization = "Bearer `+p.Token()+`" }`)}
		},
		"SSE": func(_ *testing.T, p *rig.Perch) []string {
			return []string{rig.NoAuth, (&rig.Peer{URL: p.URL("/sse"), Type: "sse"}).Entry("self")}
		},
		"perch stdio": func(_ *testing.T, p *rig.Perch) []string {
			return []string{(&rig.Peer{Command: []string{p.Program, "stdio"}, Env: map[string]string{"PERCH_HOME": p.Home}}).Entry("self")}
		},
		"SDK proxy": func(t *testing.T, p *rig.Perch) []string {
			return []string{rig.NoAuth, (&rig.Peer{Command: self(t), Env: map[string]string{"PROXY_TO": p.URL("/mcp")}}).Entry("self")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			perch := rig.Start(t)
			perch.Write(parts(t, perch)...)
			status := perch.WaitServer("self", "to settle", func(s control.Server) bool { return s.ErrorCode != "" || s.State == control.Running })
			if status.ErrorCode != "loop" {
				t.Fatalf("the status is %+v", status)
			}
		})
	}
}
