//nolint:staticcheck // The SDK deprecates logging, roots and sampling, which Perch must still carry.
package interop

import (
	"context"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

// side is how a client or a server is connected to Perch.
type side struct{ transport, revision string }

func (s side) modern() bool { return s.revision == rig.Modern }

// oneWay is true of a legacy peer without a session: nothing relates one of its requests to another.
func (s side) oneWay() bool { return s.transport == "stateless" && !s.modern() }

func (s side) String() string {
	if s.modern() {
		return "modern-" + s.transport
	}
	return "legacy-" + s.transport
}

var (
	clientSides = []side{
		{"stateful", rig.Legacy}, {"stateless", rig.Legacy}, {"sse", rig.Legacy}, {"stdio", rig.Legacy},
		{"stateful", rig.Modern}, {"stateless", rig.Modern}, {"sse", rig.Modern}, {"stdio", rig.Modern},
	}
	// A modern server has no sessions, so over HTTP it is always stateless.
	serverSides = []side{
		{"stdio", rig.Legacy}, {"sse", rig.Legacy}, {"stateful", rig.Legacy}, {"stateless", rig.Legacy},
		{"stdio", rig.Modern}, {"stateless", rig.Modern},
	}
)

func TestEverythingCrossesBetweenEachClientAndEachServer(t *testing.T) {
	for _, client := range clientSides {
		t.Run(client.String(), func(t *testing.T) {
			t.Parallel()
			perch := startWithProbes(t, client)
			for _, server := range serverSides {
				t.Run(server.String(), func(t *testing.T) {
					if got := perch.WaitState(server.String(), "running").Protocol; got != server.revision {
						t.Fatalf("Perch speaks %s to the server", got)
					}
					c := &cell{perch: perch, client: client, server: server}
					c.user = c.connect(t, server.String())
					for _, feature := range features {
						t.Run(feature.name, func(t *testing.T) { feature.check(c, t) })
					}
				})
			}
		})
	}
}

// startWithProbes starts a daemon for one kind of client, with every kind of server.
// A legacy server has a twin, named with ownSuffix, that is not shared.
func startWithProbes(t *testing.T, client side) *rig.Perch {
	var parts []string
	if client.transport == "stateless" {
		parts = append(parts, `mode = "stateless"`)
	}
	for _, server := range serverSides {
		probe := startProbe(t, server.transport, server.revision)
		parts = append(parts, probe.Entry(server.String()))
		if !server.modern() {
			parts = append(parts, probe.Entry(server.String()+ownSuffix, `scope = "client"`))
		}
	}
	return rig.Start(t, parts...)
}

const (
	ownSuffix = "-own"
	userRoot  = "file:///home/wren/project"
)

// cell is one kind of client, connected to one kind of server.
type cell struct {
	perch          *rig.Perch
	client, server side
	*user
}

// user is a client that answers every question and keeps what it is told.
type user struct {
	session                          *mcp.ClientSession
	progress, logs, changes, updates chan string
}

func (c *cell) transport(server string) mcp.Transport {
	switch c.client.transport {
	case "stdio":
		return &mcp.CommandTransport{Command: c.perch.Command("stdio", "--server", server)}
	case "sse":
		return c.perch.Transport("/servers/" + server + "/sse")
	}
	return c.perch.Transport("/servers/" + server + "/mcp")
}

func (c *cell) connect(t *testing.T, server string) *user {
	t.Helper()
	inbox := func() chan string { return make(chan string, 1000) }
	u := &user{progress: inbox(), logs: inbox(), changes: inbox(), updates: inbox()}
	client := mcp.NewClient(&mcp.Implementation{Name: "user", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{
			RootsV2:     &mcp.RootCapabilities{},
			Elicitation: &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}},
		},
		CreateMessageHandler: answerSampling,
		ElicitationHandler:   c.answerElicitation,
		ProgressNotificationHandler: func(_ context.Context, n *mcp.ProgressNotificationClientRequest) {
			u.progress <- fmt.Sprintf("%v %v %s", n.Params.ProgressToken, n.Params.Progress, n.Params.Message)
		},
		LoggingMessageHandler: func(_ context.Context, n *mcp.LoggingMessageRequest) {
			u.logs <- fmt.Sprintf("%s %v", n.Params.Level, n.Params.Data)
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { u.changes <- "tools" },
		ResourceUpdatedHandler: func(_ context.Context, n *mcp.ResourceUpdatedNotificationRequest) { u.updates <- n.Params.URI },
	})
	client.AddRoots(&mcp.Root{URI: userRoot})
	u.session = rig.ConnectClient(t, c.transport(server), c.client.revision, client).ClientSession
	return u
}

func answerSampling(_ context.Context, req *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	return &mcp.CreateMessageResult{Model: "none", Role: "assistant", Content: &mcp.TextContent{Text: "sampled:" + rig.Text(req.Params.Messages[0].Content)}}, nil
}

func (c *cell) answerElicitation(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	if req.Params.Mode != "url" {
		return &mcp.ElicitResult{Action: "accept", Content: rig.Args{"name": "typed:" + req.Params.Message}}, nil
	}
	if req.Params.URL != signInURL || (!c.client.modern() && req.Params.ElicitationID == "") {
		return nil, fmt.Errorf("a damaged URL elicitation: %+v", req.Params)
	}
	return &mcp.ElicitResult{Action: "accept"}, nil
}
