package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"perch/supervisor"
	"perch/transport"
)

// request is a client's request as the core sees it, whatever its era and channel.
type request struct {
	*transport.Message
	origin
	client   supervisor.Client
	caller   supervisor.Caller
	logLevel string
	// mirrored has the headers that must repeat a tool's x-mcp-header arguments, if any must.
	mirrored http.Header
	// objectOutputs says that the client knows no tool output but objects.
	objectOutputs bool
	// deserted is closed when the client's stream is, which does not cancel a legacy request. It may be nil.
	deserted <-chan struct{}
	// readOnly says that only a tool marked so may be called.
	readOnly bool
	// call is set once a tools/call has found its server.
	call *toolCall
}

// dispatch answers a request. It returns nil if the context ended first.
func (g *Gateway) dispatch(ctx context.Context, r *request) *transport.Message {
	if key := ambiguousKey(r.Params); key != "" {
		return r.Refuse(transport.CodeInvalidParams, fmt.Sprintf("the params have %q more than once", key))
	}
	switch r.Method {
	case "tools/call":
		if r.route.searches() {
			return g.callInSearchMode(ctx, r)
		}
		return g.callTool(ctx, r)
	case "prompts/get":
		return g.getPrompt(ctx, r)
	case "resources/read":
		return g.readResource(ctx, r)
	}
	for _, list := range supervisor.Lists() {
		if r.Method == list.Method() {
			return g.list(ctx, r, list)
		}
	}
	switch {
	case !r.route.merged():
		return g.forward(ctx, r, g.server(r.route, r.route.server), r.Params)
	case r.Method == "completion/complete":
		return g.complete(ctx, r)
	case r.Method == "tasks/list":
		return g.listTasks(ctx, r)
	case strings.HasPrefix(r.Method, "tasks/"):
		return g.routeTask(ctx, r)
	}
	return r.Refuse(transport.CodeMethodNotFound, fmt.Sprintf("unknown method %.100q; a server's own methods are at /servers/NAME/mcp", r.Method))
}

// ambiguousKey finds a routing key that a server might read differently from
// Perch, and so get round a rule: one that is repeated, in any case.
func ambiguousKey(params transport.Object) string {
	for _, key := range [...]string{"name", "arguments", "uri", "taskId"} {
		count := 0
		for _, member := range params {
			if strings.EqualFold(member.Key, key) {
				count++
			}
		}
		if count > 1 {
			return key
		}
	}
	return ""
}

// server returns a server of the route, enabled or not, or nil.
func (g *Gateway) server(r route, name string) *supervisor.Server {
	if !r.includes(name) {
		return nil
	}
	return g.supervisor.Server(name)
}

// resolveName finds the tool or prompt that a client names.
func (g *Gateway) resolveName(ctx context.Context, r *request, list supervisor.List, name string) (target, bool) {
	if !r.route.merged() {
		server := g.server(r.route, r.route.server)
		return target{server, name}, server != nil
	}
	if to, found := g.index(r.route, r.client.ID).targets[list][name]; found {
		return to, true
	}
	// It may be new. Only the server that it would belong to is waited for.
	candidates := slices.DeleteFunc(slices.Clone(g.supervisor.Servers()), func(s *supervisor.Server) bool {
		return !r.route.includes(s.Name()) || !couldOwn(s.Name(), name)
	})
	g.freshen(ctx, r, list, candidates)
	if to, found := g.index(r.route, r.client.ID).targets[list][name]; found {
		return to, true
	}
	for _, server := range candidates {
		// With no list to go by, the call itself will say what is wrong with the server.
		if own, ok := strings.CutPrefix(name, server.Name()+separator); ok && (server.Offer(r.client.ID) == nil || !server.Settings().Enabled) {
			return target{server, own}, true
		}
	}
	return target{}, false
}

func (g *Gateway) getPrompt(ctx context.Context, r *request) *transport.Message {
	to, found := g.resolveName(ctx, r, supervisor.Prompts, r.Params.Text("name"))
	if !found {
		return r.Refuse(transport.CodeInvalidParams, fmt.Sprintf("unknown prompt %.200q", r.Params.Text("name")))
	}
	return g.forward(ctx, r, to.server, r.Params.WithText("name", to.name))
}

func (g *Gateway) complete(ctx context.Context, r *request) *transport.Message {
	ref := r.Params.Object("ref")
	var to target
	var found bool
	key := "uri"
	if ref.Text("type") == "ref/prompt" {
		key = "name"
		to, found = g.resolveName(ctx, r, supervisor.Prompts, ref.Text(key))
	} else {
		to, found = g.resolveURI(ctx, r, ref.Text(key))
	}
	if !found {
		return r.Refuse(transport.CodeInvalidParams, fmt.Sprintf("nothing is known as %.200q", ref.Text(key)))
	}
	answer := g.forward(ctx, r, to.server, r.Params.With("ref", ref.WithText(key, to.name).JSON()))
	if answer != nil && answer.ErrorCode() == transport.CodeMethodNotFound {
		// The route offers completion, though this server does not.
		return r.Reply(transport.Object{}.With("completion", json.RawMessage(`{"values":[]}`)))
	}
	return answer
}
