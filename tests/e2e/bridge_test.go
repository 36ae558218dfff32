package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"perch/app/control"
	"perch/tests/internal/rig"
)

// stdio is a `perch stdio` process, seen as an assistant sees it.
type stdio struct {
	t     *testing.T
	cmd   *exec.Cmd
	in    io.WriteCloser
	lines chan gjson.Result
}

func startStdio(t *testing.T, cmd *exec.Cmd) *stdio {
	in, err := cmd.StdinPipe()
	rig.Check(t, err)
	out, childOut, err := os.Pipe()
	rig.Check(t, err)
	cmd.Stdout = childOut
	rig.Check(t, cmd.Start())
	childOut.Close()
	s := &stdio{t, cmd, in, make(chan gjson.Result, 1000)}
	go func() {
		defer close(s.lines)
		defer out.Close()
		for lines := bufio.NewScanner(out); lines.Scan(); {
			s.lines <- gjson.Parse(lines.Text())
		}
	}()
	t.Cleanup(func() {
		in.Close()
		// The output ends only if no daemon has inherited it.
		for rig.Receive(t, s.lines, "the end of the output").Exists() {
		}
		if err := cmd.Wait(); err != nil {
			t.Errorf("after its input closed, the bridge ended with %v", err)
		}
	})
	return s
}

func (s *stdio) send(format string, args ...any) {
	_, err := fmt.Fprintf(s.in, format+"\n", args...)
	rig.Check(s.t, err)
}

// await returns the next message in which path has this value.
func (s *stdio) await(path, value string) gjson.Result {
	s.t.Helper()
	for {
		m := rig.Receive(s.t, s.lines, path+" = "+value)
		if m.Get("jsonrpc").Str != "2.0" || strings.Contains(m.Get("id").Str, "replay") {
			s.t.Fatalf("the bridge wrote %q", m.Raw)
		}
		if m.Get(path).String() == value {
			return m
		}
	}
}

func (s *stdio) request(id int, method, params string) gjson.Result {
	s.t.Helper()
	s.send(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
	return s.await("id", fmt.Sprint(id))
}

func (s *stdio) initialize(capabilities string) {
	s.t.Helper()
	s.request(1, "initialize", `{"protocolVersion":"2025-11-25","clientInfo":{"name":"t","version":"1"},"capabilities":`+capabilities+`}`)
	s.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func killDaemon(t *testing.T, perch *rig.Perch) {
	pid := perch.Status().PID
	daemon, err := os.FindProcess(pid)
	rig.Check(t, err)
	rig.Check(t, daemon.Kill())
	rig.WaitGone(t, pid)
}

func TestBridgeStartsADaemonThatHasNoneOfTheAssistantsEnvironment(t *testing.T) {
	t.Parallel()
	perch := rig.New(t, rig.Everything(t).Entry("all"))
	cmd := perch.Command("stdio", "--server", "all")
	cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "ASSISTANT_API_KEY=hush")
	bridge := startStdio(t, cmd)
	bridge.initialize("{}")
	env := bridge.request(2, "tools/call", `{"name":"get-env"}`).Get("result.content.0.text").Str
	if !strings.Contains(env, "PATH") || strings.Contains(env, "hush") {
		t.Fatalf("the server's environment is %s", env)
	}

	bridge.in.Close()
	rig.WaitGone(t, cmd.Process.Pid)
	perch.WaitRunning("all")
}

func TestBridgeKeepsALegacySessionThroughACrashOfTheDaemon(t *testing.T) {
	t.Parallel()
	perch := rig.New(t, rig.Conformance(t).Entry("c", `protocol = "2025-11-25"`))
	bridge := startStdio(t, perch.Command("stdio"))
	bridge.initialize(`{"sampling":{}}`)
	bridge.request(2, "resources/subscribe", `{"uri":"test://watched-resource"}`)
	bridge.request(3, "logging/setLevel", `{"level":"info"}`)
	const sample = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"c__test_sampling","arguments":{"prompt":"hi"}}}`
	bridge.send(sample, 4)
	bridge.await("method", "sampling/createMessage")

	killDaemon(t, perch)
	rig.RequireText(t, bridge.await("id", "4").Get("error.message").Str, "Perch stopped")
	bridge.await("method", "notifications/tools/list_changed")
	bridge.await("params.uri", "test://watched-resource")

	bridge.send(`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"c__test_tool_with_logging"}}`)
	bridge.await("params.data", "Tool execution started")
	bridge.await("id", "5")
	bridge.send(sample, 6)
	ask := bridge.await("method", "sampling/createMessage")
	bridge.send(`{"jsonrpc":"2.0","id":%s,"result":{"role":"assistant","model":"m","content":{"type":"text","text":"again"}}}`, ask.Get("id").Raw)
	rig.RequireText(t, bridge.await("id", "6").Raw, "LLM response: again")
}

func TestBridgeKeepsAModernListenThroughACrashOfTheDaemon(t *testing.T) {
	t.Parallel()
	perch := rig.New(t, rig.Conformance(t).Entry("c"))
	bridge := startStdio(t, perch.Command("stdio"))
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	bridge.send(`{"jsonrpc":"2.0","id":7,"method":"subscriptions/listen","params":{%s,"notifications":`+
		`{"promptsListChanged":true,"resourceSubscriptions":["test://watched-resource"]}}}`, meta)
	bridge.await("method", "notifications/subscriptions/acknowledged")

	killDaemon(t, perch)
	bridge.await("method", "notifications/prompts/list_changed")
	next := bridge.await(`params._meta.io\.modelcontextprotocol/subscriptionId`, "7")
	if next.Get("method").Str == "notifications/subscriptions/acknowledged" {
		t.Fatal("the listen was acknowledged twice")
	}
	bridge.await("params.uri", "test://watched-resource")
}

func TestBridgeLeavesAStoppedDaemonStoppedAndFollowsItsReturn(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.Conformance(t).Entry("c"))
	bridge := startStdio(t, perch.Command("stdio"))
	bridge.initialize("{}")
	perch.Run("stop")

	const call = `{"name":"c__test_simple_text"}`
	rig.RequireText(t, bridge.request(2, "tools/list", "{}").Get("error.message").Str, "stopped", "perch serve")
	if pong := bridge.request(3, "ping", "{}"); !pong.Get("result").Exists() {
		t.Fatalf("ping got %s", pong.Raw)
	}
	if _, err := perch.Control.Status(rig.Context(t)); err != control.ErrNotRunning { //nolint:errorlint // it is returned bare
		t.Fatalf("after a deliberate stop, Status gives %v", err)
	}

	perch.Serve()
	rig.RequireText(t, bridge.request(4, "tools/call", call).Raw, "simple text")
}

func TestBridgeAnswersBadLinesAndGoesOn(t *testing.T) {
	t.Parallel()
	bridge := startStdio(t, rig.Start(t).Command("stdio"))
	bridge.send("{not json\n")
	bridge.await("error.code", "-32700")
	bridge.send(`{"jsonrpc":"2.0","id":8,"method":"ping","params":{"pad":"%s"}}`, strings.Repeat("x", 64<<20))
	rig.RequireText(t, bridge.await("id", "8").Get("error.message").Str, "64 MiB")
	if pong := bridge.request(9, "ping", "{}"); !pong.Get("result").Exists() {
		t.Fatalf("ping got %s", pong.Raw)
	}
}

func TestBridgeAnswersWhatWasPipedIntoIt(t *testing.T) {
	t.Parallel()
	cmd := rig.Start(t).Command("stdio")
	cmd.Stdin = strings.NewReader(rig.Initialize)
	if result := rig.Run(t, cmd); result.Code != 0 || gjson.Get(result.Stdout, "result.serverInfo.name").Str != "perch" {
		t.Fatalf("got %+v", result)
	}
}

func TestBridgeNamesAnUnknownServerOrAssistantOnStderrOnly(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t)
	for _, flag := range []string{"--server", "--assistant"} {
		if result := perch.Try("stdio", flag, "nobody"); result.Code != 1 || result.Stdout != "" || !strings.Contains(result.Stderr, `"nobody"`) {
			t.Errorf("%s nobody: %+v", flag, result)
		}
	}
}
