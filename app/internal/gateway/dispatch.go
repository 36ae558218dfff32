package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"perch/app/control"
	"perch/supervisor"
	"perch/transport"
)

// firstListWait bounds a list's wait for servers that have never been seen.
const firstListWait = 8 * time.Second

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

// freshen brings a list of these servers up to date, as far as that is quick.
func (g *Gateway) freshen(ctx context.Context, r *request, list supervisor.List, servers []*supervisor.Server) {
	var waits []func(context.Context)
	for _, server := range servers {
		if wait := server.Freshen(r.client.ID, list); wait != nil {
			waits = append(waits, wait)
		}
	}
	if waits == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, firstListWait)
	defer cancel()
	for _, wait := range waits {
		wait(ctx)
	}
}

// awaitFirstLists waits for the route's servers that have never been seen.
func (g *Gateway) awaitFirstLists(ctx context.Context, r *request) {
	unseen := slices.DeleteFunc(g.members(r.route), func(s *supervisor.Server) bool { return s.Offer(r.client.ID) != nil })
	g.freshen(ctx, r, supervisor.Tools, unseen)
}

func (g *Gateway) list(ctx context.Context, r *request, list supervisor.List) *transport.Message {
	if r.Params.Text("cursor") != "" {
		return unknownCursor(r)
	}
	servers := g.members(r.route)
	g.freshen(ctx, r, list, servers)
	x := g.index(r.route, r.client.ID)
	items := x.lists[list]
	if list == supervisor.Tools && r.objectOutputs {
		items = x.objectTools
	}
	var fields transport.Object
	if !r.route.merged() && len(servers) == 1 {
		if offer := servers[0].Offer(r.client.ID); offer != nil {
			if offer.Capability(list.Capability()) == nil && len(offer.Items(list)) == 0 {
				return r.Refuse(transport.CodeMethodNotFound, "this server has no "+list.Capability())
			}
			fields = offer.ListFields(list)
		}
	}
	return r.Reply(fields.With(list.Field(), items))
}

func unknownCursor(r *request) *transport.Message {
	return r.Refuse(transport.CodeInvalidParams, "unknown cursor: Perch gives every list in one page")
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

// forward sends a request to its server, with these params. Every request that reaches a server passes here.
func (g *Gateway) forward(ctx context.Context, r *request, server *supervisor.Server, params transport.Object) *transport.Message {
	if server == nil || !r.route.includes(server.Name()) {
		r.endsAs(control.Denied)
		return r.Refuse(transport.CodeInternalError, "this server has been removed from Perch, or from this profile")
	}
	if r.route.merged() {
		params = renameTasks(params, ownTask(server.Name()))
	}
	if g.isAnothersTask(r, server, params) {
		r.endsAs(control.Denied)
		return unknownTask(r)
	}
	call := &supervisor.Call{Request: r.WithParams(params), Client: r.client, Caller: r.caller, LogLevel: r.logLevel}
	if r.route.merged() {
		call.Caller = taskNamer{r.caller, server.Name()}
	}
	answer, err := server.Call(ctx, call)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil
	case err != nil:
		return r.unanswered(server, err)
	}
	g.noteTask(r, server, answer.Result)
	if r.route.merged() && answer.Error == nil {
		return answer.WithResult(renameTasks(g.withReadableLinks(r, server, answer.Result), publicTask(server.Name())))
	}
	return answer
}

func (r *request) unanswered(server *supervisor.Server, err error) *transport.Message {
	r.endsAs(control.NoAnswer)
	return failure(r.Message, server, err)
}

// failure tells a client why a server could not answer.
func failure(m *transport.Message, server *supervisor.Server, err error) *transport.Message {
	answer := apology(m, fmt.Sprintf("Perch got no answer from the server %q: %v", server.Name(), err))
	if problem, ok := errors.AsType[*supervisor.Problem](err); ok && answer.Error != nil {
		answer.Error = answer.Error.With("data", transport.Object{}.WithText("code", problem.Code).JSON())
	}
	return answer
}

// apology is an error or, for a tool, a result, since assistants show those to the model and hide errors.
func apology(m *transport.Message, text string) *transport.Message {
	if m.Method != "tools/call" || m.Params.Has("task") {
		return m.Refuse(transport.CodeInternalError, text)
	}
	return m.Reply(textResult(text).With("isError", json.RawMessage("true")))
}

func textResult(text string) transport.Object {
	content := transport.Object{}.WithText("type", "text").WithText("text", text).JSON()
	return transport.Object{}.With("content", transport.JoinArray([]json.RawMessage{content}))
}
