package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"perch/app/internal/toolsearch"
	"perch/transport"
)

// The tools that a profile in search mode lists in place of its own.
const (
	searchTool   = "search_tools"
	callReadTool = "call_read_tool"
	callAnyTool  = "call_tool"

	searchDefinition = `{"name":"` + searchTool + `","description":%s,"inputSchema":{"type":"object","properties":{` +
		`"query":{"type":"string","description":"What the tool should do, in a few words"},` +
		`"limit":{"type":"integer","minimum":1,"maximum":50,"default":5}},"required":["query"]},"annotations":{"readOnlyHint":true}}`
	callSchema         = `"inputSchema":{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}},"required":["name"]}`
	callReadDefinition = `{"name":"` + callReadTool + `","description":"Run a tool that ` + searchTool + ` marks read-only.",` +
		callSchema + `,"annotations":{"readOnlyHint":true}}`
	callAnyDefinition = `{"name":"` + callAnyTool + `","description":"Run any tool that ` + searchTool +
		` found, with arguments that fit its input schema.",` + callSchema + `}`

	// maxServerNames keeps the whole answer to tools/list under 2,000 bytes.
	maxServerNames = 850
)

// finder holds the tools that search mode leaves out of the list.
type finder struct {
	tools   []findable
	ranking func() *toolsearch.Index
}

type findable struct {
	target
	merged     string
	definition json.RawMessage
}

// newFinder takes the tools that the route would otherwise list, so it never finds one that a rule hides.
func newFinder(definitions []json.RawMessage, targets map[string]target) *finder {
	f := &finder{tools: make([]findable, len(definitions))}
	for i, definition := range definitions {
		merged := transport.ParseObject(definition).Text("name")
		f.tools[i] = findable{targets[merged], merged, definition}
	}
	f.ranking = sync.OnceValue(func() *toolsearch.Index {
		tools := make([]toolsearch.Tool, len(f.tools))
		for i, tool := range f.tools {
			tools[i] = toolsearch.Tool{Server: tool.server.Name(), Name: tool.name, Definition: tool.definition}
		}
		return toolsearch.New(tools)
	})
	return f
}

// listed returns the three tools, and the route's pinned ones.
func (f *finder) listed(r route) []json.RawMessage {
	description := "Find tools by what they do, and get their input schemas. Search whenever a task needs a tool that is not listed, " +
		"once for each step. " + f.describeServers()
	tools := []json.RawMessage{
		fmt.Appendf(nil, searchDefinition, transport.Quote(description)),
		json.RawMessage(callReadDefinition), json.RawMessage(callAnyDefinition),
	}
	for _, tool := range f.tools {
		if r.pins(tool.server.Name(), tool.name, tool.merged) {
			tools = append(tools, tool.definition)
		}
	}
	return tools
}

func (f *finder) describeServers() string {
	var names []string
	for _, tool := range f.tools {
		names = append(names, tool.server.Name())
	}
	if names = slices.Compact(names); len(names) == 0 {
		return "No server has tools yet."
	}
	size := 0
	for i, name := range names {
		if size += len(transport.Quote(name)); size > maxServerNames { // the quotes count for the separator
			names = append(names[:i], fmt.Sprintf("and %d more", len(names)-i))
			break
		}
	}
	return "Servers: " + strings.Join(names, ", ") + "."
}

func (f *finder) search(query string, limit int) []findable {
	if i := slices.IndexFunc(f.tools, func(tool findable) bool { return tool.merged == query }); i >= 0 {
		query = f.tools[i].server.Name() + separator + f.tools[i].name // the ranking knows no shortened names
	}
	var found []findable
	for _, i := range f.ranking().Search(query, limit) {
		found = append(found, f.tools[i])
	}
	return found
}

// nearest returns the names that a wrong one may have meant: those spelt much like it,
// with or without their server's, and then those that its words find.
func (f *finder) nearest(wrong string) []string {
	const most = 3
	wrong = strings.ToLower(wrong[:min(len(wrong), 4*maxName)])
	distances := map[string]int{}
	var names []string
	for _, tool := range f.tools {
		distance := min(levenshtein.ComputeDistance(wrong, strings.ToLower(tool.merged)), levenshtein.ComputeDistance(wrong, strings.ToLower(tool.name)))
		if distance <= len(wrong)/3 {
			names, distances[tool.merged] = append(names, tool.merged), distance
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	for _, tool := range f.search(wrong, most) {
		if !slices.Contains(names, tool.merged) {
			names = append(names, tool.merged)
		}
	}
	return names[:min(len(names), most)]
}
