//go:build unix

package supervision

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

// outcome is how a call ended, by a result or an error.
type outcome struct {
	text   string
	failed bool
}

// pending is a call that has been begun.
type pending struct {
	t    *testing.T
	done chan outcome
}

func begin(t *testing.T, client *rig.Client, tool string, args rig.Args) pending {
	return beginWith(t, client, &mcp.CallToolParams{Name: tool, Arguments: args})
}

func beginWith(t *testing.T, client *rig.Client, params *mcp.CallToolParams) pending {
	p, ctx := pending{t, make(chan outcome, 1)}, rig.Context(t)
	go func() {
		if result, err := client.CallTool(ctx, params); err != nil {
			p.done <- outcome{err.Error(), true}
		} else {
			p.done <- outcome{rig.Text(result.Content...), result.IsError}
		}
	}()
	return p
}

// pid returns the process that answered the call.
func (p pending) pid() int {
	p.t.Helper()
	got := rig.Receive(p.t, p.done, "the call")
	pid, err := strconv.Atoi(got.text)
	if got.failed || err != nil {
		p.t.Fatalf("the call failed: %s", got.text)
	}
	return pid
}

func (p pending) requireFailure(parts ...string) {
	p.t.Helper()
	got := rig.Receive(p.t, p.done, "the call")
	if !got.failed {
		p.t.Fatalf("the call succeeded: %.200s", got.text)
	}
	rig.RequireText(p.t, got.text, parts...)
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	rig.Eventually(t, func() error {
		if !holds() {
			return fmt.Errorf("still waiting for %s", what)
		}
		return nil
	})
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
