package rules

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/app/control"
	"perch/tests/internal/rig"
)

const (
	writes = `approve = "writes"`
	always = `approve = "always"`
)

// person watches the approvals, as the window does.
type person struct {
	t     *testing.T
	perch *rig.Perch
	lists chan []control.Approval
	leave func()
}

func watch(t *testing.T, perch *rig.Perch) person {
	ctx, cancel := context.WithCancel(t.Context())
	p := person{t, perch, make(chan []control.Approval, 1000), cancel}
	go func() { _ = perch.Control.WatchApprovals(ctx, func(list []control.Approval) { p.lists <- list }) }()
	p.await(0)
	return p
}

func (p person) await(count int) []control.Approval {
	p.t.Helper()
	for {
		if list := rig.Receive(p.t, p.lists, fmt.Sprint(count, " waiting calls")); len(list) == count {
			return list
		}
	}
}

func (p person) decide(call control.Approval, verdict control.Verdict) error {
	return p.perch.Control.Decide(p.t.Context(), control.Decision{ID: call.ID, Verdict: verdict})
}

// answer makes a call that must wait, gives a verdict, and returns the outcome.
func (p person) answer(verdict control.Verdict, call func() string) string {
	p.t.Helper()
	result := inBackground(call)
	rig.Check(p.t, p.decide(p.await(1)[0], verdict))
	p.await(0)
	return rig.Receive(p.t, result, "the call's result")
}

func inBackground(call func() string) chan string {
	result := make(chan string, 1)
	go func() { result <- call() }()
	return result
}

func TestWithNobodyWatchingAWriteIsDeniedEveryWay(t *testing.T) {
	c := newChild(t)
	perch := c.start(writes)
	everyWay(t, perch, func(client *rig.Client, prefix string) {
		rig.RequireText(t, outcome(t, client, prefix+"send", nil), "denied", "perch approvals")
	})
	rig.RequireText(t, perch.Try("call", "s", "send").Output(), "denied")
	url, token := perch.URL("/servers/s/mcp"), rig.Bearer(perch.Token())
	rig.Post(t, url, `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"send"}}`, rig.OpenSession(t, url, token)...)
	client := perch.Connect("/servers/s/mcp", rig.Legacy)
	rig.RequireText(t, outcome(t, client, "unlisted", nil), "denied")
	equal(t, client.Call("look", nil), "done")
	c.requireCalls("look")
}

func TestEachVerdictCoversWhatItSays(t *testing.T) {
	c := newChild(t)
	perch := c.start(always)
	p := watch(t, perch)
	everyWay(t, perch, func(client *rig.Client, prefix string) {
		equal(t, p.answer(control.AllowOnce, func() string { return outcome(t, client, prefix+"look", nil) }), "done")
	})
	client := perch.Connect("/mcp", rig.Modern)
	call := func() string { return outcome(t, client, "s__send", nil) }
	rig.RequireText(t, p.answer(control.Deny, call), "the user said no")
	equal(t, p.answer(control.AllowHour, call), "done")
	equal(t, call(), "done")

	other := inBackground(func() string { return outcome(t, client, "s__look", nil) })
	p.await(1)
	p.leave()
	rig.RequireText(t, rig.Receive(t, other, "the denial"), "nobody is there")
	rig.RequireText(t, perch.Try("call", "s", "send").Output(), "denied") // the hour was another assistant's
}

func TestAnUnansweredCallReportsProgressAndIsDenied(t *testing.T) {
	c := newChild(t)
	perch := c.start(always, `read_timeout = "3s"`)
	watch(t, perch)
	url := perch.URL("/mcp")
	session := rig.OpenSession(t, url, rig.Bearer(perch.Token()))
	for meta, progress := range map[string]bool{`{"progressToken":7}`: true, `{}`: false} {
		call := `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"s__send","_meta":` + meta + `}}`
		stream, err := io.ReadAll(rig.Open(t, http.MethodPost, url, call, session...).Body) //nolint:bodyclose // the rig closes it
		rig.Check(t, err)
		rig.RequireText(t, string(stream), "nobody approved it in time", `"isError":true`)
		equal(t, strings.Contains(string(stream), "notifications/progress"), progress)
	}
	c.requireCalls("")
}

func TestACancelledOrDisconnectedCallCannotBeApproved(t *testing.T) {
	c := newChild(t)
	perch := c.start(always)
	p := watch(t, perch)
	requireGoneAfter := func(end func()) {
		call := p.await(1)[0]
		end()
		p.await(0)
		rig.RequireText(t, fmt.Sprint(p.decide(call, control.AllowOnce)), "no longer waits")
	}
	for _, era := range rig.Eras {
		client := perch.Connect("/mcp", era)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { _, _ = client.CallTool(ctx, &mcp.CallToolParams{Name: "s__send"}) }()
		requireGoneAfter(cancel)
	}
	url := perch.URL("/mcp")
	stream := rig.Open(t, http.MethodPost, url, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"s__send"}}`,
		rig.OpenSession(t, url, rig.Bearer(perch.Token()))...)
	requireGoneAfter(func() { stream.Body.Close() })
	c.requireCalls("")
}

func TestOnlyAGenuineLaterRoundIsNotAskedAbout(t *testing.T) {
	c := newChild(t)
	perch := c.start(always)
	p, token := watch(t, perch), rig.Bearer(perch.Token())
	legacy := perch.Connect("/mcp", rig.Legacy)
	equal(t, p.answer(control.AllowOnce, func() string { return outcome(t, legacy, "s__send", rig.Args{"twice": 1}) }), "done")

	round := func(params string) func() string {
		return func() string {
			return rig.Post(t, perch.URL("/mcp"), `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"s__send",`+params+
				`,"_meta":{"io.modelcontextprotocol/protocolVersion":"`+rig.Modern+`","io.modelcontextprotocol/clientCapabilities":{}}}}`,
				token, "MCP-Protocol-Version: "+rig.Modern, "Mcp-Method: tools/call", "Mcp-Name: s__send").Get("result").Raw
		}
	}
	second := round(`"arguments":{"twice":1},"requestState":"second"`)
	rig.RequireText(t, p.answer(control.Deny, second), "denied")
	rig.RequireText(t, p.answer(control.AllowOnce, round(`"arguments":{"twice":1}`)), "input_required")
	rig.RequireText(t, p.answer(control.Deny, round(`"arguments":{"twice":2},"requestState":"second"`)), "denied")
	rig.RequireText(t, second(), "done")
	rig.RequireText(t, p.answer(control.Deny, second), "denied")
	c.requireCalls("send send send send")
}

func TestTheTerminalAsksAndHidesSecrets(t *testing.T) {
	c := newChild(t)
	perch := c.start(writes)
	const secret = "swift-and-swallow-1234"
	rig.Check(t, perch.Control.SetSecret(t.Context(), control.Secret{Name: "KEY", Value: secret}))
	cmd := perch.Command("approvals")
	keys, err := cmd.StdinPipe()
	rig.Check(t, err)
	terminal := rig.Background(t, cmd)
	terminal.AwaitOutput("Waiting for calls")
	client := perch.Connect("/mcp", rig.Modern)
	result := inBackground(func() string { return outcome(t, client, "s__send", rig.Args{"to": "wren\u200b", "key": secret}) })
	terminal.AwaitOutput("then Enter")
	rig.RequireText(t, terminal.Output(), "wants to call send on s", `"wren\u{200B}"`)
	equal(t, strings.Contains(terminal.Output(), secret), false)
	fmt.Fprintln(keys, "o")
	equal(t, rig.Receive(t, result, "the result"), "done")
	rig.Check(t, keys.Close())
	equal(t, terminal.Wait(), 0)
}
