package uitest

import (
	"context"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Assistant connects to the daemon as an AI app does. Each call of the result
// starts a tool call, and reports on its channel whether that succeeded.
func (d *Daemon) Assistant() func(ctx context.Context, tool string, arguments any) <-chan bool {
	bridge := exec.Command(d.program, "stdio")
	bridge.Env = []string{"PERCH_HOME=" + d.Home, "HOME=" + d.Home, "PATH=" + os.Getenv("PATH")}
	link, err := mcp.NewClient(&mcp.Implementation{Name: "test-app"}, nil).Connect(d.t.Context(), &mcp.CommandTransport{Command: bridge}, nil)
	check(d.t, err)
	d.t.Cleanup(func() { _ = link.Close() })
	return func(ctx context.Context, tool string, arguments any) <-chan bool {
		succeeded := make(chan bool, 1)
		go func() {
			result, err := link.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
			succeeded <- err == nil && !result.IsError
		}()
		return succeeded
	}
}
