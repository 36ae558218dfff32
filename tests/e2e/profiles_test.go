package e2e

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"perch/app/control"
	"perch/registry"
	"perch/tests/internal/rig"
)

const (
	boundToken  = "perch_bound"
	workProfile = "[profiles.work]\nservers = ['in']\ndisabled_tools = ['in__test_image_*']"
)

// startWithProfile has the servers "in" and "out", and an assistant "zed" that is bound to a profile with the first.
func startWithProfile(t *testing.T) (perch *rig.Perch, servers string) {
	servers = rig.Conformance(t).Entry("in") + "\n" + rig.Conformance(t).Entry("out")
	perch = rig.New(t, servers, workProfile, "[profiles.other]\nservers = ['out']")
	rig.Replace(t, filepath.Join(perch.Home, "tokens.json"), `{"version":1,"assistants":[{"name":"zed","token":"`+boundToken+`","profile":"work"}]}`)
	perch.Serve()
	perch.WaitRunning("in", "out")
	return perch, servers
}

func TestAProfileShowsAndRunsOnlyItsOwnToolsOnEveryChannel(t *testing.T) {
	t.Parallel()
	perch, _ := startWithProfile(t)
	for _, era := range rig.Eras {
		for prefix, transports := range map[string][]mcp.Transport{
			"in__": {
				perch.Transport("/profiles/work/mcp"),
				rig.Transport(perch.URL("/mcp"), boundToken),
				&mcp.CommandTransport{Command: perch.Command("stdio", "--profile", "work")},
				&mcp.CommandTransport{Command: perch.Command("stdio", "--assistant", "zed")},
			},
			"": {rig.Transport(perch.URL("/servers/in/mcp"), boundToken)},
		} {
			for _, transport := range transports {
				client := rig.Connect(t, transport, era, nil)
				names := client.ToolNames()
				require.Contains(t, names, prefix+"test_simple_text")
				require.NotContains(t, names, prefix+"test_image_content")
				require.False(t, slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "out__") }))
				client.Call(prefix+"test_simple_text", nil)
				_, err := client.CallTool(rig.Context(t), &mcp.CallToolParams{Name: prefix + "test_image_content"})
				require.ErrorContains(t, err, "switched off in this profile")
			}
		}
	}
}

func TestABoundTokenReachesNothingElseByAnyRouteOrMethod(t *testing.T) {
	t.Parallel()
	perch, _ := startWithProfile(t)
	for _, route := range []string{"/servers/out/mcp", "/servers/out/sse", "/servers/unknown/mcp", "/profiles/other/mcp"} {
		require.Equal(t, http.StatusForbidden, rig.Post(t, perch.URL(route), rig.Initialize, rig.Bearer(boundToken)).Status, route)
	}
	for _, flags := range [][]string{{"--server", "out"}, {"--profile", "other"}} {
		rig.RequireText(t, perch.Try(append([]string{"stdio", "--assistant", "zed"}, flags...)...).Stderr, `only the profile "work"`)
	}

	const uri = `"perch://server/out/test://static-text"`
	requests := map[string]string{
		"tools/call":          `{"name":"out__test_simple_text"}`,
		"prompts/get":         `{"name":"out__test_simple_prompt"}`,
		"resources/read":      `{"uri":` + uri + `}`,
		"resources/subscribe": `{"uri":` + uri + `}`,
		"completion/complete": `{"ref":{"type":"ref/prompt","name":"out__test_simple_prompt"},"argument":{"name":"a","value":""}}`,
	}
	for token, reaches := range map[string]bool{perch.Token(): true, boundToken: false} {
		session := rig.OpenSession(t, perch.URL("/mcp"), rig.Bearer(token))
		for method, params := range requests {
			reply := rig.Post(t, perch.URL("/mcp"), `{"jsonrpc":"2.0","id":2,"method":"`+method+`","params":`+params+`}`, session...)
			require.Equal(t, reaches, reply.Get("result").Exists(), "%s: %s", method, reply.Body)
		}
	}
}

func TestAnOpenSessionFollowsItsProfileAndLosesAllWithIt(t *testing.T) {
	t.Parallel()
	perch, servers := startWithProfile(t)
	changed := make(chan bool, 16)
	client := rig.Connect(t, &mcp.CommandTransport{Command: perch.Command("stdio", "--assistant", "zed")}, rig.Legacy,
		&mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- true }})
	require.NotContains(t, client.ToolNames(), "out__test_simple_text")

	work := &registry.Profile{Name: "work", Servers: []string{"in"}, DisabledTools: []string{"in__test_image_*"}}
	rig.RequireText(t, perch.Control.EditProfile(rig.Context(t), control.ProfileEdit{Old: work}).Error(), "zed uses this profile")
	rig.Check(t, perch.Control.EditProfile(rig.Context(t), control.ProfileEdit{Old: work, New: &registry.Profile{Name: "job", Servers: []string{"out"}}}))
	rig.Receive(t, changed, "a list change")
	require.Contains(t, client.ToolNames(), "out__test_simple_text")
	require.NotContains(t, client.ToolNames(), "in__test_simple_text")

	perch.Write(servers)
	_, err := perch.Control.Reload(rig.Context(t))
	rig.Check(t, err)
	require.Empty(t, client.ToolNames())
	rig.RequireText(t, rig.Post(t, perch.URL("/mcp"), rig.Initialize, rig.Bearer(boundToken)).Body, "no longer exists")
}

func TestAnAssistantIsSeenOnlyOnceItHasSentSomething(t *testing.T) {
	t.Parallel()
	perch, _ := startWithProfile(t)
	seen := func(control.Status) bool {
		apps, err := perch.Control.Assistants(rig.Context(t))
		rig.Check(t, err)
		return slices.ContainsFunc(apps, func(app control.Assistant) bool { return app.ID == "zed" && !app.LastSeen.IsZero() })
	}
	require.False(t, seen(control.Status{}))
	rig.Post(t, perch.URL("/mcp"), rig.Initialize, rig.Bearer(boundToken))
	perch.Wait("zed to have been seen", seen)
}
