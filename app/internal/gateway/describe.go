package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"perch/supervisor"
	"perch/transport"
)

// instructionsWait bounds a merged handshake's wait for servers that have never
// been seen. Only their instructions are at stake; lists wait longer.
const instructionsWait = 2 * time.Second

// A merged route declares what any server might offer, since clients read
// capabilities once and servers come and go.
const (
	mergedCapabilities = `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
		`"resources":{"subscribe":true,"listChanged":true},"logging":{},"completions":{}}`
	mergedTasks = `{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}`
)

// description is what a route says of itself in a handshake.
type description struct {
	info         json.RawMessage
	capabilities transport.Object
	instructions string
}

func (g *Gateway) describe(ctx context.Context, r *request) description {
	if r.route.merged() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, instructionsWait)
		defer cancel()
	}
	g.awaitFirstLists(ctx, r)

	d := description{info: g.info, capabilities: transport.ParseObject([]byte(mergedCapabilities))}
	for _, server := range g.members(r.route) {
		switch offer := server.Offer(r.client.ID); {
		case offer == nil:
		case r.route.merged():
			d.merge(server.Name(), offer)
		default:
			d.adopt(offer)
		}
	}
	return d
}

func (d *description) merge(server string, offer *supervisor.Offer) {
	if offer.Instructions != "" {
		section := fmt.Sprintf("# %s (its tools are named %s%s…)\n\n%s", server, safeName(server), separator, offer.Instructions)
		d.instructions = strings.TrimPrefix(d.instructions+"\n\n"+section, "\n\n")
	}
	if offer.Capability("tasks") != nil {
		d.capabilities = d.capabilities.With("tasks", json.RawMessage(mergedTasks))
	}
	// Only these extensions can be routed among several servers.
	for _, name := range []string{"io.modelcontextprotocol/tasks", "io.modelcontextprotocol/ui"} {
		if settings := offer.Capability("extensions").Get(name); settings != nil {
			d.capabilities = d.capabilities.With("extensions", d.capabilities.Object("extensions").With(name, settings).JSON())
		}
	}
}

// adopt takes a server's own description. Its lists can change in any case, by an edit or a restart.
func (d *description) adopt(offer *supervisor.Offer) {
	if offer.Info != nil {
		d.info = offer.Info
	}
	d.instructions, d.capabilities = offer.Instructions, transport.ParseObject(offer.Capabilities)
	for _, list := range supervisor.Lists() {
		if capability := offer.Capability(list.Capability()); capability != nil {
			d.capabilities = d.capabilities.With(list.Capability(), capability.With("listChanged", json.RawMessage("true")).JSON())
		}
	}
}

func (d *description) addTo(result transport.Object) transport.Object {
	if result = result.With("capabilities", d.capabilities.JSON()); d.instructions != "" {
		result = result.WithText("instructions", d.instructions)
	}
	return result
}

// refuseLoop turns Perch's own link away, whatever wrapper it came through.
func (g *Gateway) refuseLoop(m *transport.Message, clientInfo json.RawMessage) *transport.Message {
	if !bytes.Contains(clientInfo, []byte(g.options.Version)) {
		return nil
	}
	return m.Refuse(transport.CodeInvalidRequest, "a loop: Perch "+g.options.Version+" is connecting to itself")
}
