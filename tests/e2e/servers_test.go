package e2e

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"perch/app/control"
	"perch/tests/internal/rig"
)

func TestRealClientsListAndCallTheToolsOfRealServers(t *testing.T) {
	t.Parallel()
	servers := []struct {
		name, transport, protocol string
		peer                      *rig.Peer
	}{
		{"everything", "stdio", rig.Legacy, rig.Everything(t)},
		{"sse", "sse", "", rig.EverythingSSE(t)}, // any legacy revision will do
		{"http", "streamable_http", rig.Legacy, rig.EverythingHTTP(t)},
		{"files", "stdio", rig.Legacy, rig.Filesystem(t)},
		{"memory", "stdio", rig.Legacy, rig.Memory(t)},
		{"go", "stdio", rig.Modern, rig.Conformance(t)},
		{"gohttp", "streamable_http", rig.Modern, rig.ConformanceHTTP(t)},
	}
	var entries, want []string
	for _, s := range servers {
		entries = append(entries, s.peer.Entry(s.name))
		direct := s.peer.Direct(t, rig.Legacy)
		for _, tool := range direct.ToolNames() {
			want = append(want, mergedName(s.name, tool))
		}
		direct.Close()
	}

	perch := rig.Start(t, entries...)
	for _, s := range servers {
		got := perch.WaitState(s.name, control.Running)
		if got.Type != s.transport || (s.protocol != "" && got.Protocol != s.protocol) {
			t.Errorf("%s should use %s and %q: %+v", s.name, s.transport, s.protocol, got)
		}
		if (got.PID != 0) != (s.transport == "stdio") {
			t.Errorf("only a child has a pid, and %s reports %d", s.name, got.PID)
		}
	}

	type client interface {
		ToolNames() []string
		CallSample(prefix string, peer *rig.Peer)
	}
	use := func(t *testing.T, c client) {
		requireAll(t, c.ToolNames(), want...)
		for _, s := range servers {
			c.CallSample(s.name+"__", s.peer)
		}
	}
	url, token := perch.URL("/mcp"), perch.Token()
	for _, era := range rig.Eras {
		t.Run("Go SDK "+era, func(t *testing.T) { use(t, rig.Connect(t, rig.Transport(url, token), era, nil)) })
		t.Run("Inspector "+era, func(t *testing.T) { use(t, rig.Inspect(t, url, token, era)) })
	}
}

func TestEveryRevisionWorksOnBothSides(t *testing.T) {
	t.Parallel()
	child, stateful, stateless := rig.Conformance(t), rig.ConformanceStatefulHTTP(t), rig.ConformanceHTTP(t)
	var entries []string
	pinned := map[string]string{}
	for _, revision := range rig.Revisions {
		remote := stateful
		if revision == rig.Modern {
			remote = stateless
		}
		for name, peer := range map[string]*rig.Peer{"stdio-" + revision: child, "http-" + revision: remote} {
			entries = append(entries, peer.Entry(name, fmt.Sprintf("protocol = %q", revision)))
			pinned[name] = revision
		}
	}

	perch := rig.Start(t, entries...)
	for name, revision := range pinned {
		if got := perch.WaitState(name, control.Running).Protocol; got != revision {
			t.Errorf("%s speaks %s", name, got)
		}
	}
	for _, revision := range rig.Revisions {
		client := perch.Connect("/mcp", revision)
		for _, name := range slices.Sorted(maps.Keys(pinned)) {
			client.CallSample(name+"__", child)
		}
	}
}

func TestAStatefulGoServerIsSpokenToInTheLegacyProtocol(t *testing.T) {
	t.Parallel()
	peer := rig.ConformanceStatefulHTTP(t)
	perch := rig.Start(t, peer.Entry("go"))
	if got := perch.WaitState("go", control.Running).Protocol; got != rig.Legacy {
		t.Errorf("it speaks %s", got)
	}
	perch.Connect("/mcp", rig.Modern).CallSample("go__", peer)
}

func TestAnSSEServerWithoutItsTypeIsToldWhatToAdd(t *testing.T) {
	t.Parallel()
	peer := rig.EverythingSSE(t)
	peer.Type = ""
	perch := rig.Start(t, peer.Entry("old"))
	got := perch.WaitServer("old", "to report an error", func(s control.Server) bool { return s.Error != "" })
	rig.RequireText(t, got.Error+got.NextStep, `type = "sse"`)
}

func TestBrokenServersDoNotHoldUpAGoodOne(t *testing.T) {
	t.Parallel()
	good := rig.Conformance(t)
	silent := &rig.Peer{Command: []string{"sleep", "600"}}
	missing := &rig.Peer{Command: []string{"no-such-program"}}
	perch := rig.Start(t, silent.Entry("a-silent", "connect_timeout = 0"), missing.Entry("b-missing"), good.Entry("good"))

	perch.WaitRunning("good")
	perch.Connect("/mcp", rig.Legacy).CallSample("good__", good)
	if got := perch.Server("a-silent").State; got != control.Starting {
		t.Errorf("the silent server is %s", got)
	}
	rig.RequireText(t, perch.WaitState("b-missing", control.Failed).Error, "no-such-program")
}

func TestASessionOutlivesACrashOfItsServer(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, peer.Entry("go"))
	before := perch.WaitRunning("go")["go"]
	client := perch.Connect("/mcp", rig.Legacy)

	perch.KillServer("go")
	perch.WaitServer("go", "to run again", func(s control.Server) bool {
		return s.State == control.Running && s.PID != before
	})
	client.CallSample("go__", peer)
}

// mergedName is the documented name on /mcp of a tool whose characters are all allowed.
func mergedName(server, tool string) string {
	name := server + "__" + tool
	if len(name) <= 46 {
		return name
	}
	sum := sha256.Sum256([]byte(server + "\x00" + tool))
	return fmt.Sprintf("%s_%x", name[:37], sum[:4])
}

func requireAll(t *testing.T, list []string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !slices.Contains(list, want) {
			t.Fatalf("%q is missing from %q", want, list)
		}
	}
}

// serversIn returns the servers that merged names come from, sorted.
func serversIn(names []string) []string {
	servers := map[string]bool{}
	for _, name := range names {
		server, _, _ := strings.Cut(name, "__")
		servers[server] = true
	}
	return slices.Sorted(maps.Keys(servers))
}

func requireEqual[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
