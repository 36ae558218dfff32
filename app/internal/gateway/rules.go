package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"perch/app/control"
	"perch/registry"
	"perch/supervisor"
	"perch/transport"
)

// callTool is the one way to a tool, so the rules here hold for every route, channel and era.
func (g *Gateway) callTool(ctx context.Context, r *request) *transport.Message {
	name, began := r.Params.Text("name"), time.Now()
	to, found := g.resolveName(ctx, r, supervisor.Tools, name)
	if !found || name == "" {
		r.endsAs(control.Denied)
		return r.Refuse(transport.CodeInvalidParams, fmt.Sprintf("unknown tool %.200q", name))
	}
	if r.call == nil {
		r.call = &toolCall{assistant: r.assistant, to: to, began: began, arguments: r.Params.Get("arguments")}
	} else if r.call.to != to {
		r.call.to, r.call.approved = to, false // the server was replaced between two rounds
	}
	refusal := g.applyRules(ctx, r, to)
	if refusal == nil && !r.call.approved && needsApproval(to, r.client.ID) {
		if refusal = g.seekApproval(ctx, r, to); refusal == nil {
			refusal = g.applyRules(ctx, r, to) // they, or the tool, may have changed during the wait
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil
	case refusal != nil:
		return refusal
	}
	params := r.Params.WithText("name", to.name)
	if r.call.approved {
		params = params.With("arguments", r.call.arguments) // a later round gets just what the person saw
	}
	return g.forward(ctx, r, to.server, params)
}

// applyRules returns nil if the tool may be called.
func (g *Gateway) applyRules(ctx context.Context, r *request, to target) *transport.Message {
	deny := func(why string) *transport.Message {
		r.endsAs(control.Denied)
		return r.Refuse(transport.CodeInvalidParams, fmt.Sprintf("the tool %.200q %s", r.Params.Text("name"), why))
	}
	settings := to.server.Settings()
	if settings.ToolDisabled(to.name) {
		return deny("is switched off in Perch (disabled_tools)")
	}
	if slices.ContainsFunc(r.Params, func(m transport.Member) bool { return m.Key != "arguments" && strings.EqualFold(m.Key, "arguments") }) {
		return deny(`needs its arguments under "arguments", in lower case`)
	}
	if err := g.learnDefinition(ctx, r, to.server); err != nil {
		return r.unanswered(to.server, err)
	}
	if r.route.disablesCall(to, r.client.ID) {
		return deny("is switched off in this profile (disabled_tools)")
	}
	offer := to.server.Offer(r.client.ID)
	switch tool := offer.Tool(to.name); {
	case tool == nil && settings.OnChange == registry.Hold:
		return deny(`is not in its server's list, so it cannot have been reviewed (on_change = "hold")`)
	case r.readOnly && !isReadOnly(to.definition(r.client.ID)):
		r.endsAs(control.Denied)
		return apology(r.Message, fmt.Sprintf("The tool %.200q is not marked read-only, so it did not run. Use %s.", r.Params.Text("name"), callAnyTool))
	case tool == nil:
	case g.held(to.server, r.client.ID, offer)[to.name]:
		return deny(fmt.Sprintf("is new or has changed, and is held until the user accepts it in Perch's window or with `perch review %s`", to.server.Name()))
	case tool.Forbidden:
		return deny("is withheld: " + tool.Fault)
	case r.mirrored != nil:
		if err := tool.HeaderParams.Check(r.mirrored, r.Params.Get("arguments")); err != nil {
			r.endsAs(control.Denied)
			return r.Refuse(transport.CodeHeaderMismatch, err.Error())
		}
	}
	return nil
}

// learnDefinition gets the tool list that the rules go by. Where they turn on a
// definition, a remembered one will not do: the instance that is to answer is started first.
func (g *Gateway) learnDefinition(ctx context.Context, r *request, server *supervisor.Server) error {
	settings := server.Settings()
	matters := r.readOnly || settings.OnChange == registry.Hold || settings.Approve == registry.ApproveWrites
	if matters && (settings.Scope == registry.PerClient || server.Status().State != supervisor.Running) {
		list := &transport.Message{ID: r.ID, Method: supervisor.Tools.Method(), Params: transport.Object{}}
		if _, err := server.Call(ctx, &supervisor.Call{Request: list, Client: r.client, Caller: r.caller}); err != nil {
			return err
		}
	}
	if matters || server.Offer(r.client.ID) == nil {
		g.freshen(ctx, r, supervisor.Tools, []*supervisor.Server{server})
	}
	return nil
}

func (g *Gateway) held(server *supervisor.Server, client string, offer *supervisor.Offer) map[string]bool {
	if g.options.Held == nil {
		return nil
	}
	return g.options.Held(server, client, offer)
}

func (t target) definition(client string) json.RawMessage {
	if tool := t.server.Offer(client).Tool(t.name); tool != nil {
		return tool.JSON
	}
	return nil
}

func needsApproval(to target, client string) bool {
	rule := to.server.Settings().Approve
	return rule == registry.ApproveAlways || rule == registry.ApproveWrites && !isReadOnly(to.definition(client))
}

func isReadOnly(definition json.RawMessage) bool {
	return transport.ParseObject(definition).Object("annotations").Flag("readOnlyHint")
}

var errDeserted = errors.New("the connection closed while the call waited for approval. Make the call again")

// seekApproval returns nil once a person has allowed the call.
func (g *Gateway) seekApproval(ctx context.Context, r *request, to target) *transport.Message {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-r.deserted:
			cancel(errDeserted)
		case <-ctx.Done():
		}
	}()
	err := errors.New("nobody can be asked for approval")
	if g.options.Approve != nil {
		err = g.options.Approve(ctx, Question{
			Assistant: r.assistant, Server: to.server, Tool: to.name,
			Definition: to.definition(r.client.ID), Arguments: r.call.arguments, Waiting: r.reportWaiting(),
		})
	}
	if r.call.approved = err == nil; r.call.approved {
		return nil
	}
	if r.endsAs(control.Denied); errors.Is(err, errDeserted) {
		r.endsAs(control.Cancelled)
	}
	return apology(r.Message, fmt.Sprintf("Perch denied the call of %.200q, so it did not run: %v.", r.Params.Text("name"), err))
}

// reportWaiting returns a function that sends progress, if the client asked for any.
func (r *request) reportWaiting() func() {
	token, reports := r.Meta().Get(transport.MetaProgressToken), 0
	return func() {
		if token == nil {
			return
		}
		// Progress must rise, and the server's own is still to come, so the steps are tiny.
		params := transport.Object{}.With(transport.MetaProgressToken, token).
			With("progress", fmt.Appendf(nil, "%g", float64(reports)/1000)).WithText("message", "Waiting for approval in Perch")
		r.caller.Notify(&transport.Message{Method: "notifications/progress", Params: params})
		reports++
	}
}
