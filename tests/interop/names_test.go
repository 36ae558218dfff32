package interop

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

var dataFolder = flag.String("data", "", "a `folder` with tools.jsonl: a tool definition a line, each with its \"server\"")

// hostedTool is a line of tools.jsonl.
type hostedTool struct {
	Server      string          `json:"server"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

func (h hostedTool) origin() string { return fmt.Sprintf("%q of %q", h.Name, h.Server) }

// BenchmarkListAndCallRealTools lists the tools and calls each once, per iteration:
//
//	go test ./tests/interop -run '^$' -bench RealTools -data FOLDER
func BenchmarkListAndCallRealTools(b *testing.B) {
	if *dataFolder == "" {
		b.Skip("give -data FOLDER, where FOLDER holds tools.jsonl")
	}
	data, err := os.ReadFile(filepath.Join(*dataFolder, "tools.jsonl"))
	rig.Check(b, err)
	var tools []hostedTool
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var tool hostedTool
		rig.Check(b, decoder.Decode(&tool))
		tools = append(tools, tool)
	}
	perch := hostTools(b, tools)
	client := perch.Connect("/mcp", rig.Legacy)
	for b.Loop() {
		listAndCall(b, client, tools)
	}
	b.ReportMetric(float64(len(tools)), "tools")
	b.ReportMetric(float64(len(perch.Status().Servers)), "servers")
}

func TestAwkwardToolsAreCalledUnderValidDistinctNames(t *testing.T) {
	t.Parallel()
	tools := awkwardTools()
	perch := hostTools(t, tools)
	for _, revision := range rig.Eras {
		listAndCall(t, perch.Connect("/mcp", revision), tools)
	}
}

// awkwardTools have names that a careless merge would confuse or leave invalid.
func awkwardTools() (tools []hostedTool) {
	long := strings.Repeat("long-", 9)
	pieces := []string{"a", "A", "b", "-", "_", "__", ".", " ", "/", "天气", "é", "🐦", long}
	random := rand.New(rand.NewPCG(1, 2))
	for _, server := range []string{"a", "a--b", "a.b", "a b", "天气", "地图", long + "one", long + "two"} {
		names := []string{"c", "b__c", "get-it", "get_it", "get.it", "Get_it", long + "1", long + "2"}
		for range 25 {
			var name strings.Builder
			for range 1 + random.IntN(4) {
				name.WriteString(pieces[random.IntN(len(pieces))])
			}
			names = append(names, name.String())
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			tools = append(tools, hostedTool{Server: server, Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)})
		}
	}
	return tools
}

// hostTools starts a daemon with a child process for each server.
func hostTools(t testing.TB, tools []hostedTool) *rig.Perch {
	byServer := map[string][]hostedTool{}
	for _, tool := range tools {
		byServer[tool.Server] = append(byServer[tool.Server], tool)
	}
	servers, dir := slices.Sorted(maps.Keys(byServer)), t.TempDir()
	var entries []string
	for i, server := range servers {
		data, err := json.Marshal(byServer[server])
		rig.Check(t, err)
		file := filepath.Join(dir, fmt.Sprint(i, ".json"))
		rig.Check(t, os.WriteFile(file, data, 0o600))
		entries = append(entries, child(t, "-serve-tools", file).Entry(server))
	}
	perch := rig.Start(t, entries...)
	if problem := perch.Status().RegistryError; problem != "" {
		t.Fatal(problem)
	}
	pids := slices.Sorted(maps.Values(perch.WaitRunning(servers...)))
	requireEqual(t, len(slices.Compact(pids)), len(servers))
	return perch
}

// newToolServer marks each tool with its origin, in its title and in its result.
func newToolServer(file string) *mcp.Server {
	var tools []hostedTool
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &tools)
	}
	if err != nil {
		log.Fatal(err)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tools", Version: "1"}, nil)
	for _, tool := range tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Title: tool.origin(), Description: tool.Description, InputSchema: tool.InputSchema},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return textResult(tool.origin()), nil
			})
	}
	return server
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,46}$`)

func listAndCall(t testing.TB, client *rig.Client, tools []hostedTool) {
	reached, taken := map[string]bool{}, map[string]bool{}
	for tool, err := range client.Tools(rig.Context(t), nil) {
		rig.Check(t, err)
		folded := strings.ReplaceAll(tool.Name, "-", "_")
		if !validName.MatchString(tool.Name) || taken[folded] {
			t.Errorf("%s has the invalid or repeated name %q", tool.Title, tool.Name)
		}
		taken[folded] = true
		origin := client.Call(tool.Name, rig.Args{})
		requireEqual(t, origin, tool.Title)
		reached[origin] = true
	}
	for _, tool := range tools {
		if !reached[tool.origin()] {
			t.Errorf("%s was not listed", tool.origin())
		}
	}
	requireEqual(t, len(taken), len(tools))
}
