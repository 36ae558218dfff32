package rig

import (
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Inspector is the MCP Inspector's command line, which connects anew for each request.
type Inspector struct {
	t       testing.TB
	command []string
}

// Inspect points the Inspector at a URL, in the era of the revision. The token
// may be empty.
func Inspect(t testing.TB, url, token, revision string) *Inspector {
	t.Helper()
	era := "legacy"
	if revision >= Modern {
		era = "modern"
	}
	command := NodeCommand(t, "mcp-inspector", "--cli", url,
		"--protocol-era", era, "--connect-timeout", "0", "--stored-auth-only")
	if token != "" {
		command = append(command, "--header", "Authorization: Bearer "+token)
	}
	return &Inspector{t, command}
}

// ToolNames lists the tools, in the order given.
func (i *Inspector) ToolNames() (names []string) {
	i.t.Helper()
	var result mcp.ListToolsResult
	Check(i.t, json.Unmarshal(i.run("--method", "tools/list"), &result))
	for _, tool := range result.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// CallSample is like [Client.CallSample].
func (i *Inspector) CallSample(prefix string, peer *Peer) {
	i.t.Helper()
	args, err := json.Marshal(peer.Sample.Args)
	Check(i.t, err)
	output := i.run("--method", "tools/call", "--tool-name", prefix+peer.Sample.Tool, "--tool-args-json", string(args))
	var result mcp.CallToolResult
	Check(i.t, json.Unmarshal(output, &result))
	RequireText(i.t, Text(result.Content...), peer.Sample.Want)
}

func (i *Inspector) run(args ...string) []byte {
	i.t.Helper()
	cmd := exec.Command(i.command[0], i.command[1:]...)
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = i.t.TempDir()
	cmd.Env = cleanEnv(cmd.Dir)
	result := Run(i.t, cmd)
	if result.Code != 0 {
		i.t.Fatalf("the Inspector, given %q, ended with status %d:\n%s", args, result.Code, result.Output())
	}
	return []byte(result.Stdout)
}
