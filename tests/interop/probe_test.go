//nolint:staticcheck // The SDK deprecates logging, roots and sampling, which Perch must still carry.
package interop

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

const (
	probeInstructions = "Call echo first. 世界"
	probeResource     = "probe://note"
	signInURL         = "https://example.com/sign-in?a=1&b=2"
)

var probeMedia = []mcp.Content{
	&mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\x00\xff")},
	&mcp.AudioContent{MIMEType: "audio/wav", Data: []byte("RIFF\x00\xfe")},
}

// probe is a Go SDK server with a tool for each thing that can cross a gateway.
type probe struct {
	*mcp.Server
	revision string
	grown    atomic.Int32

	mu      sync.Mutex
	held    map[string]string // the state of each call to hold, by its text
	release chan struct{}
}

type probeArgs struct {
	Text string `json:"text,omitempty"`
}

type probeTool = func(ctx context.Context, call *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error)

// newProbe speaks nothing newer than the revision.
func newProbe(revision string) *mcp.Server {
	spoken := slices.Clone(rig.Revisions[:slices.Index(rig.Revisions, revision)+1])
	slices.Reverse(spoken)
	p := &probe{revision: revision, held: map[string]string{}, release: make(chan struct{})}
	p.Server = mcp.NewServer(&mcp.Implementation{Name: "probe", Version: "1"}, &mcp.ServerOptions{
		Instructions:              probeInstructions,
		SupportedProtocolVersions: spoken,
		SubscribeHandler:          func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler:        func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		CompletionHandler: func(_ context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{req.Params.Argument.Value + "ch"}}}, nil
		},
	})
	p.AddPrompt(&mcp.Prompt{Name: "greet", Arguments: []*mcp.PromptArgument{{Name: "who"}}},
		func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{}, nil
		})
	p.AddResource(&mcp.Resource{Name: "note", URI: probeResource},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: probeResource, Text: "a note"}}}, nil
		})
	for name, tool := range map[string]probeTool{
		"echo": echo, "media": media, "count": count, "log": logThrice,
		"hold": p.hold, "state": p.state, "release": p.releaseAll, "grow": p.grow, "touch": p.touch, "ask": p.ask,
	} {
		p.add(name, tool)
	}
	return p.Server
}

func (p *probe) add(name string, tool probeTool) {
	mcp.AddTool(p.Server, &mcp.Tool{Name: name}, func(ctx context.Context, call *mcp.CallToolRequest, args probeArgs) (*mcp.CallToolResult, any, error) {
		result, err := tool(ctx, call, args.Text)
		return result, nil, err
	})
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func echo(_ context.Context, _ *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error) {
	return textResult(text), nil
}

func media(context.Context, *mcp.CallToolRequest, string) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{Content: probeMedia}, nil
}

func report(ctx context.Context, call *mcp.CallToolRequest, step int, text string) error {
	token := call.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	return call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(step), Message: text})
}

func count(ctx context.Context, call *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error) {
	for step := 1; step <= 3; step++ {
		if err := report(ctx, call, step, text); err != nil {
			return nil, err
		}
	}
	return textResult(text), nil
}

func logThrice(ctx context.Context, call *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error) {
	for _, level := range []mcp.LoggingLevel{"info", "warning", "error"} {
		if err := call.Session.Log(ctx, &mcp.LoggingMessageParams{Level: level, Data: text}); err != nil {
			return nil, err
		}
	}
	return textResult(text), nil
}

// hold runs until it is cancelled or released, and reports progress before and after.
func (p *probe) hold(ctx context.Context, call *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error) {
	enter := func(state string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.held[text] = state
	}
	if err := report(ctx, call, 1, text); err != nil {
		return nil, err
	}
	enter("running")
	select {
	case <-ctx.Done():
		enter("cancelled")
		return nil, ctx.Err()
	case <-p.release:
		enter("released")
		return textResult(text), report(ctx, call, 2, text)
	}
}

func (p *probe) state(_ context.Context, _ *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return textResult(p.held[text]), nil
}

func (p *probe) releaseAll(context.Context, *mcp.CallToolRequest, string) (*mcp.CallToolResult, error) {
	close(p.release)
	return textResult("released"), nil
}

func (p *probe) grow(context.Context, *mcp.CallToolRequest, string) (*mcp.CallToolResult, error) {
	name := fmt.Sprint("grown", p.grown.Add(1))
	p.add(name, echo)
	return textResult(name), nil
}

func (p *probe) touch(ctx context.Context, _ *mcp.CallToolRequest, _ string) (*mcp.CallToolResult, error) {
	return textResult("touched"), p.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: probeResource})
}

// ask puts one question to the client for each word, a round each, and returns the answers.
func (p *probe) ask(ctx context.Context, call *mcp.CallToolRequest, text string) (*mcp.CallToolResult, error) {
	kinds, answers := strings.Fields(text), strings.Fields(call.Params.RequestState)
	if response, ok := call.Params.InputResponses["question"]; ok {
		answers = append(answers, describeAnswer(response))
	}
	for _, kind := range kinds[len(answers):] {
		question := p.question(kind)
		if p.revision == rig.Modern {
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"question": question}, RequestState: strings.Join(answers, " ")}, nil
		}
		response, err := askDirectly(ctx, call.Session, question)
		if err != nil {
			return nil, err
		}
		answers = append(answers, describeAnswer(response))
	}
	return textResult(strings.Join(answers, " ")), nil
}

func (p *probe) question(kind string) mcp.InputRequest {
	switch kind {
	case "sampling":
		return &mcp.CreateMessageParams{MaxTokens: 9, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "wren"}}}}
	case "form":
		schema := rig.Args{"type": "object", "properties": rig.Args{"name": rig.Args{"type": "string"}}}
		return &mcp.ElicitParams{Mode: "form", Message: "robin", RequestedSchema: schema}
	case "url":
		question := &mcp.ElicitParams{Mode: "url", Message: "Sign in", URL: signInURL}
		if p.revision != rig.Modern {
			question.ElicitationID = "sign-in"
		}
		return question
	}
	return &mcp.ListRootsParams{}
}

func askDirectly(ctx context.Context, session *mcp.ServerSession, question mcp.InputRequest) (mcp.InputResponse, error) {
	switch question := question.(type) {
	case *mcp.CreateMessageParams:
		return session.CreateMessage(ctx, question)
	case *mcp.ElicitParams:
		return session.Elicit(ctx, question)
	}
	return session.ListRoots(ctx, nil)
}

func describeAnswer(response mcp.InputResponse) string {
	switch response := response.(type) {
	case *mcp.CreateMessageResult:
		return rig.Text(response.Content)
	case *mcp.CreateMessageWithToolsResult:
		return rig.Text(response.Content...)
	case *mcp.ElicitResult:
		if name, ok := response.Content["name"].(string); ok {
			return name
		}
		return response.Action
	case *mcp.ListRootsResult:
		if len(response.Roots) == 1 {
			return response.Roots[0].URI
		}
	}
	return fmt.Sprintf("unexpected:%T", response)
}

// probeHandler serves a new probe over "sse", "stateful" or "stateless" HTTP.
func probeHandler(transport, revision string) http.Handler {
	server := newProbe(revision)
	choose := func(*http.Request) *mcp.Server { return server }
	if transport == "sse" {
		return mcp.NewSSEHandler(choose, nil)
	}
	return mcp.NewStreamableHTTPHandler(choose, &mcp.StreamableHTTPOptions{Stateless: transport == "stateless", PropagateRequestCancellation: true})
}

// startProbe makes a probe on "stdio" or on a transport of probeHandler.
func startProbe(t *testing.T, transport, revision string) *rig.Peer {
	t.Helper()
	if transport == "stdio" {
		return child(t, "-serve-probe", revision)
	}
	peer := &rig.Peer{URL: serve(t, probeHandler(transport, revision))}
	if transport == "sse" {
		peer.Type = "sse"
	}
	return peer
}

func serve(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(func() { server.Config.Close() }) // unlike server.Close, it waits for no held call
	return server.URL
}
