package e2e

import (
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

func TestPromptsResourcesAndTemplatesPassThroughBothRoutes(t *testing.T) {
	t.Parallel()
	servers := []struct {
		name     string
		peer     *rig.Peer
		prompt   string
		args     map[string]string
		resource string
		template string
		instance string // of the template, with the id 42
	}{
		{
			"everything", rig.Everything(t), "args-prompt", map[string]string{"city": "Zürich"},
			"demo://resource/static/document/architecture.md",
			"demo://resource/dynamic/text/{resourceId}", "demo://resource/dynamic/text/42",
		},
		{
			"go", rig.Conformance(t), "test_prompt_with_arguments", map[string]string{"arg1": "Zürich", "arg2": "b"},
			"test://static-text", "test://template/{id}/data", "test://template/42/data",
		},
	}
	perch := rig.Start(t, servers[0].peer.Entry(servers[0].name), servers[1].peer.Entry(servers[1].name))
	token := perch.Token()

	for _, s := range servers {
		perch.WaitRunning(s.name)
		original := read(t, s.peer.Direct(t, rig.Legacy), s.resource)
		for route, prefix := range map[string]string{"/mcp": s.name + "__", "/servers/" + s.name + "/mcp": ""} {
			for _, era := range rig.Eras {
				t.Run(s.name+" "+era+" "+route, func(t *testing.T) {
					client, ctx := rig.Connect(t, rig.Transport(perch.URL(route), token), era, nil), rig.Context(t)

					requireAll(t, client.ToolNames(), prefix+s.peer.Sample.Tool)
					client.CallSample(prefix, s.peer)

					requireAll(t, rig.Collect(t, client.Prompts(ctx, nil), promptName), prefix+s.prompt)
					prompt, err := client.GetPrompt(ctx, &mcp.GetPromptParams{Name: prefix + s.prompt, Arguments: s.args})
					rig.Check(t, err)
					rig.RequireText(t, rig.Text(prompt.Messages[0].Content), "Zürich")

					requireAll(t, rig.Collect(t, client.Resources(ctx, nil), resourceURI), s.resource)
					if got := read(t, client, s.resource); got != original {
						t.Errorf("%s reads %q, and directly %q", s.resource, got, original)
					}

					requireAll(t, rig.Collect(t, client.ResourceTemplates(ctx, nil), templateURI), s.template)
					rig.RequireText(t, read(t, client, s.instance), "42")
				})
			}
		}
	}
}

func promptName(p *mcp.Prompt) string            { return p.Name }
func resourceURI(r *mcp.Resource) string         { return r.URI }
func templateURI(r *mcp.ResourceTemplate) string { return r.URITemplate }

func read(t *testing.T, client *rig.Client, uri string) string {
	t.Helper()
	result, err := client.ReadResource(rig.Context(t), &mcp.ReadResourceParams{URI: uri})
	rig.Check(t, err)
	if len(result.Contents) != 1 || result.Contents[0].Text == "" {
		t.Fatalf("%s has no text: %+v", uri, result)
	}
	return result.Contents[0].Text
}

func TestAServersOwnRouteShowsItAsItIs(t *testing.T) {
	t.Parallel()
	peer := rig.Everything(t)
	perch := rig.Start(t, peer.Entry("everything"), rig.Conformance(t).Entry("other"))
	perch.WaitRunning("everything", "other")
	direct, through := peer.Direct(t, rig.Legacy), perch.Connect("/servers/everything/mcp", rig.Legacy)

	want, got := direct.InitializeResult(), through.InitializeResult()
	if got.ServerInfo.Name != want.ServerInfo.Name || got.Instructions != want.Instructions {
		t.Errorf("it introduces itself as %+v with %q", got.ServerInfo, got.Instructions)
	}
	requireAll(t, through.ToolNames(), direct.ToolNames()...)

	reply := rig.Post(t, perch.URL("/servers/nobody/mcp"), rig.Initialize, rig.Bearer(perch.Token()))
	if reply.Status != http.StatusNotFound {
		t.Errorf("a server that does not exist gives %+v", reply)
	}
}

func TestTheOrderOfToolsHoldsAcrossClientsAndRestarts(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, peer.Entry("c"), peer.Entry("a"), peer.Entry("b"))
	// No waiting for the servers: the first list has to be complete.
	client := perch.Connect("/mcp", rig.Legacy)
	want := client.ToolNames()
	requireEqual(t, serversIn(want), "a", "b", "c")
	client.Close()

	perch.Stop()
	perch.Serve()
	for _, era := range rig.Eras {
		requireEqual(t, perch.Connect("/mcp", era).ToolNames(), want...)
	}
}

func TestARequestsIdComesBackDigitForDigit(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, rig.NoAuth, peer.Entry("go"))
	perch.WaitRunning("go")
	url := perch.URL("/mcp")
	session := rig.OpenSession(t, url)

	for _, id := range []string{`9007199254740993`, `0`, `"7"`} {
		call := `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"go__test_simple_text"}}`
		reply := rig.Post(t, url, call, session...)
		if reply.Get("id").Raw != id || reply.Get("result.content.0.text").Str != peer.Sample.Want {
			t.Errorf("the call with id %s got %+v", id, reply)
		}
	}
}
