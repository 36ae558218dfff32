package e2e

import (
	"net"
	"strings"
	"testing"

	"perch/app/control"
	"perch/tests/internal/rig"
)

func TestATakenPortIsNamedWhileControlStillWorks(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.New(t, peer.Entry("go"))
	other, err := net.Listen("tcp", perch.Listen)
	rig.Check(t, err)
	defer other.Close()
	_, port, _ := net.SplitHostPort(perch.Listen)

	perch.Serve()
	status := perch.Wait("an endpoint error", func(s control.Status) bool { return s.EndpointError != "" })
	rig.RequireText(t, status.EndpointError, port)
	rig.RequireText(t, perch.Try("status").Output(), port)
	kept := perch.WaitRunning("go")
	rig.RequireText(t, perch.Run("call", "go", peer.Sample.Tool), peer.Sample.Want)

	perch.Listen = rig.FreeAddress(t)
	perch.Write(peer.Entry("go"))
	perch.Wait("the endpoint to listen", func(s control.Status) bool { return s.EndpointError == "" })
	perch.Connect("/mcp", rig.Modern).CallSample("go__", peer)
	perch.RequireUndisturbed(kept)
}

func TestAHomeHasOneDaemon(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.Conformance(t).Entry("go"))
	kept := perch.WaitRunning("go")

	second := perch.Try("serve")
	if second.Code != 1 {
		t.Errorf("a second daemon ended with status %d", second.Code)
	}
	rig.RequireText(t, second.Stderr, "already")
	if got := perch.Status().PID; got != perch.Daemon.PID() {
		t.Errorf("process %d answers in place of the first daemon", got)
	}
	perch.RequireUndisturbed(kept)
}

func TestADaemonStartsAgainAfterBeingKilled(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.Start(t, peer.Entry("go"))
	child := perch.WaitRunning("go")["go"]
	token := perch.Token()

	perch.Kill()
	rig.WaitGone(t, child)
	if result := perch.Try("status"); result.Code != 1 {
		t.Errorf("with the daemon dead, perch status gives %+v", result)
	}

	perch.Serve()
	rig.Connect(t, rig.Transport(perch.URL("/mcp"), token), rig.Modern, nil).CallSample("go__", peer)
}

func TestStoppingEndsAServersWholeProcessTree(t *testing.T) {
	t.Parallel()
	server := rig.Conformance(t).Command[0]
	wrapped := &rig.Peer{Command: []string{"sh", "-c", `trap "" TERM; sleep 600 & "$0"; wait`, server}}
	perch := rig.Start(t, wrapped.Entry("wrapped"))
	perch.WaitRunning("wrapped")
	tree := perch.Descendants()
	if len(tree) < 3 {
		t.Fatalf("want a shell, a sleep and the server, got %v", tree)
	}

	perch.Run("stop")
	perch.Daemon.Wait()
	for _, pid := range tree {
		rig.WaitGone(t, pid)
	}
}

func TestPortZeroTakesAFreePort(t *testing.T) {
	t.Parallel()
	peer := rig.Conformance(t)
	perch := rig.New(t)
	perch.Listen = "127.0.0.1:0"
	perch.Write(peer.Entry("go"))
	perch.Serve()
	if strings.HasSuffix(perch.Listen, ":0") {
		t.Fatalf("the endpoint is reported as %s", perch.Status().Endpoint)
	}
	perch.Connect("/mcp", rig.Modern).CallSample("go__", peer)
}
