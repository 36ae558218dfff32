package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"perch/app/control"
	"perch/supervisor"
	"perch/transport"
)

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
