package interop

import (
	"context"
	"flag"
	"log"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"perch/tests/internal/rig"
)

// The test binary doubles as a stdio server when it is given one of these.
var (
	serveProbe = flag.String("serve-probe", "", "be the probe server, in this `revision`")
	serveTools = flag.String("serve-tools", "", "be a server with the tools in this `file`")
)

func TestMain(m *testing.M) {
	flag.Parse()
	var server *mcp.Server
	switch {
	case *serveProbe != "":
		server = newProbe(*serveProbe)
	case *serveTools != "":
		server = newToolServer(*serveTools)
	default:
		os.Exit(m.Run())
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

// child is the test binary as a server for Perch to start.
func child(t testing.TB, args ...string) *rig.Peer {
	t.Helper()
	self, err := os.Executable()
	rig.Check(t, err)
	return &rig.Peer{Command: append([]string{self}, args...), Env: map[string]string{"GORACE": "atexit_sleep_ms=0"}}
}
