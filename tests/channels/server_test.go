package channels

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

const (
	route     = "/servers/s/mcp"
	noteURI   = "test://note"
	subscribe = `{"jsonrpc":"2.0","id":1,"method":"resources/subscribe","params":{"uri":"` + noteURI + `"}}`
	progress  = "notifications/progress"
	updated   = "notifications/resources/updated"
	answer    = "result.content.0.text"
)

// server is an official SDK server inside the test, which decides when its calls end.
type server struct {
	*mcp.Server
	t          *testing.T
	perch      *rig.Perch
	release    chan string   // ends a call of hold with this text
	holding    chan struct{} // a call of hold has begun
	cancelled  chan struct{} // a call of hold was cancelled
	subscribed chan struct{}
	flooded    chan struct{}
}

// start runs Perch with a server of that era named s, and returns a client of its route.
func start(t *testing.T, era string, endpoint ...string) (*server, client) {
	t.Parallel()
	s := &server{t: t, release: make(chan string, 9), holding: make(chan struct{}, 99), cancelled: make(chan struct{}, 9), subscribed: make(chan struct{}, 9), flooded: make(chan struct{}, 9)}
	s.Server = mcp.NewServer(&mcp.Implementation{Name: "s", Version: "1"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { s.subscribed <- struct{}{}; return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	s.AddResource(&mcp.Resource{URI: noteURI, Name: "note"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: noteURI, Text: "note"}}}, nil
	})
	s.addTools()
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.Server },
		&mcp.StreamableHTTPOptions{Stateless: era == rig.Modern}))
	t.Cleanup(func() { listener.CloseClientConnections(); listener.Close() })
	s.perch = rig.Start(t, append(endpoint, (&rig.Peer{URL: listener.URL}).Entry("s", fmt.Sprintf("protocol = %q", era)))...)
	s.perch.WaitRunning("s")
	return s, visit(t, s.perch, route)
}

func (s *server) tool(name string, run func(context.Context, *mcp.CallToolRequest) string) {
	schema := json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)
	s.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, req)}}}, nil
	})
}

func report(ctx context.Context, req *mcp.CallToolRequest, step int, text string) {
	_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: float64(step), Message: text})
}

func (s *server) addTools() {
	s.tool("quick", func(context.Context, *mcp.CallToolRequest) string { return "done" })
	s.tool("region", func(_ context.Context, req *mcp.CallToolRequest) string {
		return req.Extra.Header.Get("Mcp-Param-Region")
	})
	s.tool("hold", func(ctx context.Context, req *mcp.CallToolRequest) string {
		report(ctx, req, 1, "")
		s.holding <- struct{}{}
		select {
		case text := <-s.release:
			report(ctx, req, 2, "")
			return text
		case <-ctx.Done():
			s.cancelled <- struct{}{}
		case <-s.t.Context().Done():
		}
		return ""
	})
	s.tool("flood", func(ctx context.Context, req *mcp.CallToolRequest) string {
		for step := range 96 {
			report(ctx, req, step+1, strings.Repeat("x", 128<<10)) // more, in all, than sockets hold
		}
		s.flooded <- struct{}{}
		return "done"
	})
	s.tool("ask", func(ctx context.Context, req *mcp.CallToolRequest) string {
		result, err := req.Session.Elicit(ctx, &mcp.ElicitParams{Message: "Sure?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)})
		if err != nil {
			return err.Error()
		}
		return result.Action
	})
	s.tool("log", func(ctx context.Context, req *mcp.CallToolRequest) string {
		for _, level := range []mcp.LoggingLevel{"info", "error"} { //nolint:staticcheck // legacy clients still log
			_ = req.Session.Log(ctx, &mcp.LoggingMessageParams{Level: level, Data: "text"}) //nolint:staticcheck // as above
		}
		return "done"
	})
}

// change makes the list of tools differ.
func (s *server) change(name string) {
	s.tool(name, func(context.Context, *mcp.CallToolRequest) string { return "" })
}

func (s *server) update() {
	rig.Check(s.t, s.ResourceUpdated(s.t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: noteURI}))
}
