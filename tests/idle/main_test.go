package idle

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

// TestMain doubles as a server.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "child" {
		tools, _ := strconv.Atoi(os.Args[2])
		serve(tools, os.Args[3])
		return
	}
	os.Exit(m.Run())
}

// child has generated tools, each of which says where it runs. While the file
// "closed" is in the gate folder, it does not come up.
func child(t testing.TB, tools int, gate string) *rig.Peer {
	self, err := os.Executable()
	rig.Check(t, err)
	return &rig.Peer{Command: []string{self, "child", strconv.Itoa(tools), gate}}
}

func closeGate(t testing.TB, gate string) {
	rig.Check(t, os.WriteFile(filepath.Join(gate, "closed"), nil, 0o600))
}

type arguments struct {
	Query string   `json:"query,omitempty" jsonschema:"the words to look for, in any order"`
	Limit int      `json:"limit,omitempty" jsonschema:"the greatest number of results to return"`
	Tags  []string `json:"tags,omitempty" jsonschema:"only items that have all of these tags"`
}

func serve(tools int, gate string) {
	for {
		if _, err := os.Stat(filepath.Join(gate, "closed")); err != nil {
			break
		}
		time.Sleep(time.Second)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "child", Version: "1"}, nil)
	for i := range tools {
		tool := &mcp.Tool{Name: fmt.Sprint("where", i), Description: "Says which process answers, in which folder, and whether its client can sample."}
		mcp.AddTool(server, tool, func(_ context.Context, call *mcp.CallToolRequest, _ arguments) (*mcp.CallToolResult, any, error) {
			dir, err := os.Getwd()
			text := fmt.Sprintf("%d in %s, sampling %t", os.Getpid(), dir, call.Session.InitializeParams().Capabilities.Sampling != nil) //nolint:staticcheck // legacy clients use it
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func pidIn(t *testing.T, answer string) (pid int) {
	_, err := fmt.Sscan(answer, &pid)
	rig.Check(t, err)
	return pid
}
