package gateway

import (
	"context"
	"encoding/json"
	"errors"

	"perch/app/control"
	"perch/registry"
	"perch/supervisor"
	"perch/transport"
)

// The person at the window or the terminal, as an assistant.
const person = "perch"

func personalRequest(server string, m *transport.Message) *request {
	from := origin{person, route{server: server}}
	return &request{Message: m, origin: from, client: supervisor.Client{ID: from.sharedClientID()}}
}

// Tools lists what a server, or with "" every enabled one, has to offer.
func (g *Gateway) Tools(ctx context.Context, name string) []control.Tool {
	servers := g.members(route{server: name})
	g.freshen(ctx, personalRequest(name, nil), supervisor.Tools, servers)
	if server := g.supervisor.Server(name); server != nil {
		servers = []*supervisor.Server{server} // even if it is disabled
	}
	tools := []control.Tool{}
	for _, server := range servers {
		offer, settings := server.Offer(""), server.Settings()
		items, held := offer.Items(supervisor.Tools), g.held(server, "", offer)
		for i, merged := range mergedNames(server.Name(), items) {
			if item := items[i]; item.Fault == "" && !held[item.Key] {
				tool := transport.ParseObject(item.JSON)
				tools = append(tools, control.Tool{
					Server: server.Name(), Name: item.Key, MergedName: merged, Description: tool.Text("description"),
					InputSchema: tool.Get("inputSchema"), Disabled: settings.ToolDisabled(item.Key),
				})
			}
		}
	}
	return tools
}

// ToolCount is the length of a profile's tool list or, with "", of the whole list.
func (g *Gateway) ToolCount(profile string) int {
	return g.index(route{named: g.access.Load().profiles[profile]}, "").toolCount
}

// ListSize measures the tool list of a profile, which need not be in the registry, in one mode.
func (g *Gateway) ListSize(defined registry.Profile, mode registry.ToolMode) control.ListSize {
	defined.ToolMode = mode
	r := route{named: &selection{}}
	r.named.current.Store(newProfile(defined))
	x := g.newIndex(r, g.members(r), "")
	return control.ListSize{Tools: x.toolCount, Bytes: len(x.lists[supervisor.Tools])}
}

// Call runs a tool for the person, under the same rules as for an assistant.
// progress runs on the caller's goroutine.
func (g *Gateway) Call(ctx context.Context, server string, call control.Call, progress func(control.Progress)) (json.RawMessage, error) {
	meta := transport.Object{}.WithText(transport.MetaProgressToken, "call")
	params := transport.Object{}.WithText("name", call.Tool).With("arguments", transport.ParseObject(call.Arguments).JSON()).With("_meta", meta.JSON())
	r := personalRequest(server, &transport.Message{ID: json.RawMessage("1"), Method: "tools/call", Params: params})
	out := newOutbox(1)
	r.caller = newModernCaller(r, out)
	callCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	go func() { out.respond(g.serveLegacy(callCtx, r)) }()

	var answer *transport.Message
	out.drain(ctx, 0, func(batch []entry) error {
		for _, e := range batch {
			var report control.Progress
			if e.message.IsResponse() {
				answer = e.message
			} else if e.message.Method == "notifications/progress" && json.Unmarshal(e.message.Params.JSON(), &report) == nil {
				progress(report)
			}
		}
		return nil
	})
	switch {
	case answer == nil && g.life.Err() != nil:
		return nil, errors.New("the daemon stopped before the call ended")
	case answer == nil:
		return nil, errors.New("the call was cancelled")
	case answer.Error != nil:
		return nil, errors.New(answer.Error.Text("message"))
	}
	return answer.Result.JSON(), nil
}
