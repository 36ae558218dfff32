package rig

import (
	"net"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	netstat "github.com/shirou/gopsutil/v4/net"
)

// These tests leave Perch out: when one fails, the fault is in the rig or a peer.

func TestEachPeerAnswersItsSampleCallDirectly(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *Peer{
		"everything": Everything, "everything SSE": EverythingSSE, "everything HTTP": EverythingHTTP,
		"filesystem": Filesystem, "memory": Memory, "conformance": Conformance,
		"conformance HTTP": ConformanceHTTP, "conformance stateful HTTP": ConformanceStatefulHTTP,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			peer := start(t)
			peer.Direct(t, Legacy).CallSample("", peer)
		})
	}
}

func TestInspectorReachesAPeerInBothEras(t *testing.T) {
	t.Parallel()
	peer := ConformanceHTTP(t)
	if names := Inspect(t, peer.URL, "unused", Legacy).ToolNames(); !slices.Contains(names, peer.Sample.Tool) {
		t.Errorf("%s is missing from %q", peer.Sample.Tool, names)
	}
	Inspect(t, peer.URL, "unused", Modern).CallSample("", peer)
}

func TestRawRequestsReachARestartedPeer(t *testing.T) {
	t.Parallel()
	peer := ConformanceStatefulHTTP(t)
	peer.Restart()
	call := `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"test_simple_text"}}`
	reply := Post(t, peer.URL, call, OpenSession(t, peer.URL)...)
	RequireText(t, reply.Get("result.content.0.text").Str, peer.Sample.Want)
}

func TestServerEverythingListensOnLoopbackOnly(t *testing.T) {
	t.Parallel()
	peer := EverythingHTTP(t)
	sockets, err := netstat.ConnectionsPid("tcp", int32(peer.Process.PID()))
	Check(t, err)
	var got []string
	for _, socket := range sockets {
		if socket.Status == "LISTEN" {
			got = append(got, net.JoinHostPort(socket.Laddr.IP, strconv.Itoa(int(socket.Laddr.Port))))
		}
	}
	want, _ := url.Parse(peer.URL)
	if !slices.Equal(got, []string{want.Host}) {
		t.Errorf("it listens on %q, want only %s", got, want.Host)
	}
}

func TestAnOrphanIsStillKnownAfterItsParentHasGone(t *testing.T) {
	t.Parallel()
	parent := Background(t, exec.Command("sh", "-c", "sleep 100 & echo started; wait"))
	parent.AwaitOutput("started")
	var f family
	f.note(parent.PID())
	parent.Kill()

	if len(f.members) != 1 {
		t.Errorf("noted %d descendants, want 1", len(f.members))
	}
	for pid, orphan := range f.members {
		if !alive(orphan) {
			t.Errorf("orphan %d counts as gone", pid)
		}
		Check(t, orphan.Kill())
		WaitGone(t, int(pid))
	}
}
