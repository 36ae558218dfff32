package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"perch/supervisor"
	"perch/transport"
)

const defaultMatches, maxMatches = 5, 50

// callInSearchMode serves the three tools of search mode. Any other is called as ever, listed or not.
func (g *Gateway) callInSearchMode(ctx context.Context, r *request) *transport.Message {
	switch r.Params.Text("name") {
	case searchTool:
		return g.searchTools(ctx, r)
	case callReadTool:
		return g.callFound(ctx, r, true)
	case callAnyTool:
		return g.callFound(ctx, r, false)
	}
	return g.callTool(ctx, r)
}

func (g *Gateway) finder(r *request) *finder {
	if f := g.index(r.route, r.client.ID).finder; f != nil {
		return f
	}
	return newFinder(nil, nil) // the profile has just left search mode
}

func (g *Gateway) searchTools(ctx context.Context, r *request) *transport.Message {
	arguments := r.Params.Object("arguments")
	query, limit := arguments.Text("query"), float64(defaultMatches)
	if strings.TrimSpace(query) == "" {
		return apology(r.Message, searchTool+` needs a "query": a few words on what the tool should do.`)
	}
	if arguments.Has("limit") {
		limit, _ = strconv.ParseFloat(strings.Trim(string(arguments.Get("limit")), `"`), 64)
		if !(limit >= 1) {
			return apology(r.Message, fmt.Sprintf(`"limit" must be a number from 1 to %d.`, maxMatches))
		}
	}
	g.awaitFirstLists(ctx, r)
	f := g.finder(r)

	var text strings.Builder
	var matches []json.RawMessage
	for _, tool := range f.search(query, int(min(limit, maxMatches))) {
		matches = append(matches, tool.describe(&text))
	}
	if len(matches) == 0 {
		text.WriteString("No tool matches. Try other words. " + f.describeServers())
	}
	structured := transport.Object{}.With("tools", transport.JoinArray(matches))
	return r.Reply(textResult(strings.TrimSpace(text.String())).With("structuredContent", structured.JSON()))
}

// describe returns a tool as a match, and writes the same as text.
func (t findable) describe(text *strings.Builder) json.RawMessage {
	definition := transport.ParseObject(t.definition)
	var schema bytes.Buffer
	_ = json.Compact(&schema, definition.Get("inputSchema")) // it was valid when it was listed
	readOnly, mark := isReadOnly(t.definition), ""
	if readOnly {
		mark = " (read-only)"
	}
	fmt.Fprintf(text, "%s%s: %s\ninput: %s\n\n", t.merged, mark, strings.Join(strings.Fields(definition.Text("description")), " "), &schema)
	return transport.Object{}.WithText("name", t.merged).With("description", definition.Get("description")).
		With("inputSchema", schema.Bytes()).With("readOnly", strconv.AppendBool(nil, readOnly)).JSON()
}

// callFound makes the call that the arguments describe, as if the client had made it itself.
func (g *Gateway) callFound(ctx context.Context, r *request, readOnly bool) *transport.Message {
	wrapped := r.Params.Object("arguments")
	name, arguments := wrapped.Text("name"), json.RawMessage("{}")
	if wrapped.Has("arguments") {
		arguments = wrapped.Get("arguments")
	}
	if arguments[0] == '"' { // models often write an object of no fixed shape as text
		arguments = bytes.TrimSpace([]byte(transport.Unquote(arguments)))
	}
	if name == "" || transport.ParseObject(arguments) == nil || len(wrapped.Without("name", "arguments")) > 0 {
		return apology(r.Message, r.Params.Text("name")+` takes only "name", and "arguments": an object with all of that tool's own arguments.`)
	}
	if _, found := g.resolveName(ctx, r, supervisor.Tools, name); !found {
		advice := "Find the right one with " + searchTool + "."
		if nearest := g.finder(r).nearest(name); len(nearest) > 0 {
			advice = "The nearest names are: " + strings.Join(nearest, ", ") + "."
		}
		return apology(r.Message, fmt.Sprintf("There is no tool %.200q. %s", name, advice))
	}

	// The outer request stays as it is, since a retry with input repeats that one.
	inner := *r
	inner.Message = r.WithParams(r.Params.WithText("name", name).With("arguments", arguments))
	inner.readOnly, inner.mirrored = readOnly, nil // the client's headers mirror the outer tool, which has none
	answer := g.callTool(ctx, &inner)
	r.call = inner.call
	return answer
}
