//nolint:staticcheck // The SDK deprecates logging, roots and sampling, which Perch must still carry.
package interop

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

// prompt is well below Perch's read timeout, so that a hang cannot pass for a refusal.
const prompt = 20 * time.Second

// Why a question is refused: by Perch, or by a stateless legacy server's own SDK.
const (
	refusedByMode = `mode = "stateless"`
	refusedBySDK  = "stateless servers cannot make requests|client does not support elicitation"
)

var features = []struct {
	name  string
	check func(*cell, *testing.T)
}{
	{"call", (*cell).checkCall},
	{"instructions", (*cell).checkInstructions},
	{"images and audio", (*cell).checkMedia},
	{"completion", (*cell).checkCompletion},
	{"progress", (*cell).checkProgress},
	{"logs", (*cell).checkLogs},
	{"list change", (*cell).checkListChange},
	{"subscription", (*cell).checkSubscription},
	{"sampling", asks("sampling", "sampled:wren")},
	{"form", asks("form", "typed:robin")},
	{"URL", asks("url", "accept")},
	{"several rounds", asks("form sampling url form", "typed:robin sampled:wren accept typed:robin")},
	{"roots", (*cell).checkRoots},
	{"missing capability", (*cell).checkMissingCapability},
	{"cancellation", (*cell).checkCancellation},
}

func (c *cell) checkCall(t *testing.T) {
	const text = "héllo <世界>\n\u2028\"🐦\""
	requireEqual(t, c.call(t, "echo", text, nil), text)
}

func (c *cell) checkInstructions(t *testing.T) {
	requireEqual(t, c.session.InitializeResult().Instructions, probeInstructions)
}

func (c *cell) checkMedia(t *testing.T) {
	result, err := c.session.CallTool(soon(t), &mcp.CallToolParams{Name: "media"})
	rig.Check(t, err)
	requireEqual(t, result.Content, probeMedia)
}

func (c *cell) checkCompletion(t *testing.T) {
	result, err := c.session.Complete(soon(t), &mcp.CompleteParams{
		Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: "greet"},
		Argument: mcp.CompleteParamsArgument{Name: "who", Value: "fin"},
	})
	rig.Check(t, err)
	requireEqual(t, result.Completion.Values, []string{"finch"})
}

func (c *cell) checkProgress(t *testing.T) {
	c.call(t, "count", "eggs", mcp.Meta{"progressToken": "mine"})
	requireNext(t, c.progress, "mine 1 eggs", "mine 2 eggs", "mine 3 eggs")
}

func (c *cell) checkLogs(t *testing.T) {
	all := []string{"info", "warning", "error"}
	for _, least := range []int{1, 2, 0} {
		level, wanted := all[least], all[least:]
		var meta mcp.Meta
		if c.client.modern() {
			meta = mcp.Meta{mcp.MetaKeyLogLevel: level}
		} else {
			rig.Check(t, c.session.SetLoggingLevel(soon(t), &mcp.SetLoggingLevelParams{Level: mcp.LoggingLevel(level)}))
		}
		if c.client.oneWay() {
			wanted = all // there is no session to keep the level in
		}
		c.call(t, "log", "at "+level, meta)
		for _, got := range wanted {
			requireNext(t, c.logs, got+" at "+level)
		}
	}
}

func (c *cell) checkListChange(t *testing.T) {
	if c.server.oneWay() {
		t.Skip("a stateless legacy server has no stream to announce a change on")
	}
	if c.client.oneWay() { // it cannot be told, but its next list is new
		c.call(t, "grow", "", nil)
	} else {
		c.repeatUntilHeard(t, "grow", c.changes)
	}
	await(t, func() error {
		names := rig.Collect(t, c.session.Tools(soon(t), nil), func(tool *mcp.Tool) string { return tool.Name })
		if !slices.Contains(names, "grown1") {
			return fmt.Errorf("the new tool is not among %q", names)
		}
		return nil
	})
}

func (c *cell) checkSubscription(t *testing.T) {
	err := c.session.Subscribe(soon(t), &mcp.SubscribeParams{URI: probeResource})
	if c.client.oneWay() {
		requireRefusal(t, err, refusedByMode)
		return
	}
	rig.Check(t, err)
	if c.server.oneWay() {
		t.Skip("a stateless legacy server accepts a subscription, but has no stream to report on")
	}
	requireEqual(t, c.repeatUntilHeard(t, "touch", c.updates), probeResource)
	rig.Check(t, c.session.Unsubscribe(soon(t), &mcp.UnsubscribeParams{URI: probeResource}))
}

func asks(questions, answers string) func(*cell, *testing.T) {
	return func(c *cell, t *testing.T) { c.checkAsking(t, c.session, questions, answers) }
}

func (c *cell) checkAsking(t *testing.T, session *mcp.ClientSession, questions, answers string) {
	got, err := try(soon(t), session, "ask", questions, nil)
	switch {
	case c.server.oneWay():
		requireRefusal(t, err, refusedBySDK)
	case c.client.oneWay():
		requireRefusal(t, err, refusedByMode)
	default:
		rig.Check(t, err)
		requireEqual(t, got, answers)
	}
}

func (c *cell) checkRoots(t *testing.T) {
	session := c.session
	if !c.server.modern() {
		_, err := try(soon(t), session, "ask", "roots", nil)
		if c.server.oneWay() {
			requireRefusal(t, err, refusedBySDK)
		} else {
			requireRefusal(t, err, `scope = "client"`)
		}
		session = c.connect(t, c.server.String()+ownSuffix).session
	}
	c.checkAsking(t, session, "roots", userRoot)
}

func (c *cell) checkMissingCapability(t *testing.T) {
	plain := rig.Connect(t, c.transport(c.server.String()), c.client.revision, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	reason := "does not support"
	if c.server.oneWay() {
		reason = refusedBySDK
	} else if c.client.oneWay() {
		reason = refusedByMode
	}
	for _, question := range []string{"sampling", "form", "url"} {
		_, err := try(soon(t), plain.ClientSession, "ask", question, nil)
		requireRefusal(t, err, reason)
	}
}

func (c *cell) checkCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := try(ctx, c.session, "hold", "slow", nil)
		ended <- err
	}()
	c.awaitState(t, "slow", "running")
	cancel()
	if err := rig.Receive(t, ended, "the call to end"); !errors.Is(err, context.Canceled) {
		t.Fatalf("the cancelled call ended with %v", err)
	}
	if c.client.oneWay() || c.server.oneWay() {
		// Without a session a cancellation names no call, and a closed legacy stream cancels nothing.
		c.call(t, "release", "", nil)
		c.awaitState(t, "slow", "released")
		return
	}
	c.awaitState(t, "slow", "cancelled")
}

func (u *user) awaitState(t *testing.T, held, want string) {
	t.Helper()
	await(t, func() error {
		if got := u.call(t, "state", held, nil); got != want {
			return fmt.Errorf("at the server the call %q is %q, not %q", held, got, want)
		}
		return nil
	})
}

// repeatUntilHeard calls a tool until it is noticed, since the SDK's client does not say when it has begun to listen.
func (u *user) repeatUntilHeard(t *testing.T, tool string, inbox <-chan string) (heard string) {
	t.Helper()
	await(t, func() error {
		u.call(t, tool, "", nil)
		select {
		case heard = <-inbox:
			return nil
		case <-time.After(time.Second):
			return errors.New("no notification followed " + tool)
		}
	})
	return heard
}

func (u *user) call(t *testing.T, tool, text string, meta mcp.Meta) string {
	t.Helper()
	got, err := try(soon(t), u.session, tool, text, meta)
	rig.Check(t, err)
	return got
}

// try calls a probe's tool. A failed result is an error too.
func try(ctx context.Context, session *mcp.ClientSession, tool, text string, meta mcp.Meta) (string, error) {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: probeArgs{text}, Meta: meta})
	if err != nil {
		return "", err
	}
	if result.IsError {
		return "", errors.New(rig.Text(result.Content...))
	}
	return rig.Text(result.Content...), nil
}

func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), prompt)
	t.Cleanup(cancel)
	return ctx
}

// await is rig.Eventually for what must be prompt.
func await(t *testing.T, check func() error) {
	t.Helper()
	ctx := soon(t)
	rig.Eventually(t, func() error {
		t.Helper()
		err := check()
		if err != nil && ctx.Err() != nil {
			t.Fatal(err)
		}
		return err
	})
}

func requireNext(t *testing.T, inbox <-chan string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		select {
		case got := <-inbox:
			requireEqual(t, got, want)
		case <-soon(t).Done():
			t.Fatalf("%q did not arrive", want)
		}
	}
}

func requireRefusal(t *testing.T, err error, pattern string) {
	t.Helper()
	if err == nil || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, mcp.ErrConnectionClosed) {
		t.Fatalf("want a prompt refusal, got %v", err)
	}
	if !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Fatalf("the refusal %q does not match %q", err, pattern)
	}
}

func requireEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}
