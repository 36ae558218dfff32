package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
)

// Peer is a real MCP server: a command for Perch to start, or a running one's URL.
type Peer struct {
	Command []string
	Env     map[string]string
	URL     string
	Type    string // only where the registry must name it
	Sample  Sample
	Process *Process // of a peer with a URL

	start func()
}

// Sample is a call that works, and some text of its result.
type Sample struct {
	Tool string
	Args Args
	Want string
}

// Args are a tool's arguments.
type Args = map[string]any

var (
	echoSample   = Sample{"echo", Args{"message": "héllo 世界"}, "Echo: héllo 世界"}
	simpleSample = Sample{"test_simple_text", Args{}, "This is a simple text response for testing."}
)

// Entry is the peer's table in a registry, with more lines such as `enabled = false`.
func (p *Peer) Entry(name string, lines ...string) string {
	entry := struct {
		Command string            `toml:"command,omitempty"`
		Args    []string          `toml:"args,omitempty"`
		Env     map[string]string `toml:"env,omitempty,inline"`
		URL     string            `toml:"url,omitempty"`
		Type    string            `toml:"type,omitempty"`
	}{Env: p.Env, URL: p.URL, Type: p.Type}
	if len(p.Command) > 0 {
		entry.Command, entry.Args = p.Command[0], p.Command[1:]
	}
	keys, err := toml.Marshal(entry)
	if err != nil {
		panic(err) // strings always marshal
	}
	return fmt.Sprintf("[servers.%q]\n%s%s\n", name, keys, strings.Join(lines, "\n"))
}

// Direct connects to the peer without Perch, to learn what it does by itself.
func (p *Peer) Direct(t testing.TB, revision string) *Client {
	t.Helper()
	// Some servers offer more tools to a client that has capabilities.
	plain := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	if p.URL != "" {
		return Connect(t, Transport(p.URL, ""), revision, plain)
	}
	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Env = cleanEnv(t.TempDir())
	for name, value := range p.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return Connect(t, &mcp.CommandTransport{Command: cmd}, revision, plain)
}

// Restart kills a peer that has a URL, if it still runs, and starts it there again.
func (p *Peer) Restart() {
	p.Process.Kill()
	p.start()
}

// Everything is server-everything over stdio. It speaks only the legacy protocol.
func Everything(t testing.TB) *Peer {
	t.Helper()
	return &Peer{Command: NodeCommand(t, "mcp-server-everything", "stdio"), Sample: echoSample}
}

// EverythingSSE starts server-everything over HTTP+SSE.
func EverythingSSE(t testing.TB) *Peer {
	t.Helper()
	peer := everythingOnNetwork(t, "sse", "/sse")
	peer.Type = "sse"
	return peer
}

// EverythingHTTP starts server-everything over stateful streamable HTTP.
func EverythingHTTP(t testing.TB) *Peer {
	t.Helper()
	return everythingOnNetwork(t, "streamableHttp", "/mcp")
}

func everythingOnNetwork(t testing.TB, mode, route string) *Peer {
	t.Helper()
	address := FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	return listen(t, address, route, echoSample, onLoopback(NodeCommand(t, "mcp-server-everything", mode)), "PORT="+port)
}

// onLoopback keeps a Node program from listening on every interface.
func onLoopback(command []string) []string {
	return slices.Insert(command, 1, "--import", filepath.Join(Root(), "tests", "internal", "rig", "loopback.mjs"))
}

// Filesystem is server-filesystem over stdio, on a folder that holds one file.
func Filesystem(t testing.TB) *Peer {
	t.Helper()
	dir := t.TempDir()
	note, text := filepath.Join(dir, "note.txt"), "A perch is a place to rest."
	Check(t, os.WriteFile(note, []byte(text), 0o600))
	return &Peer{
		Command: NodeCommand(t, "mcp-server-filesystem", dir),
		Sample:  Sample{"read_text_file", Args{"path": note}, text},
	}
}

// Memory is server-memory over stdio, with a graph that holds one entity.
func Memory(t testing.TB) *Peer {
	t.Helper()
	graph := filepath.Join(t.TempDir(), "memory.jsonl")
	entity := `{"type":"entity","name":"wren","entityType":"bird","observations":["sings at dawn"]}`
	Check(t, os.WriteFile(graph, []byte(entity), 0o600))
	return &Peer{
		Command: NodeCommand(t, "mcp-server-memory"),
		Env:     map[string]string{"MEMORY_FILE_PATH": graph},
		Sample:  Sample{"search_nodes", Args{"query": "wren"}, "sings at dawn"},
	}
}

// Conformance is the Go SDK's conformance server over stdio. It speaks both
// eras and starts in milliseconds, so it suits tests that need just any server.
func Conformance(t testing.TB) *Peer {
	t.Helper()
	return &Peer{Command: []string{built(t, conformanceServer)}, Sample: simpleSample}
}

// ConformanceHTTP starts the conformance server over stateless streamable HTTP.
func ConformanceHTTP(t testing.TB) *Peer {
	t.Helper()
	return conformanceOnNetwork(t, "-stateless=true")
}

// ConformanceStatefulHTTP starts it with sessions, where it is legacy only.
func ConformanceStatefulHTTP(t testing.TB) *Peer {
	t.Helper()
	return conformanceOnNetwork(t, "-stateless=false")
}

func conformanceOnNetwork(t testing.TB, mode string) *Peer {
	t.Helper()
	address := FreeAddress(t)
	return listen(t, address, "/mcp", simpleSample, []string{built(t, conformanceServer), "-http", address, mode})
}

func listen(t testing.TB, address, route string, sample Sample, command []string, env ...string) *Peer {
	t.Helper()
	home := t.TempDir()
	peer := &Peer{URL: "http://" + address + route, Sample: sample}
	peer.start = func() {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = home, append(cleanEnv(home), env...)
		peer.Process = Background(t, cmd)
		peer.Process.Await(func() error {
			if !Listening(address) {
				return fmt.Errorf("nothing listens on %s", address)
			}
			return nil
		})
	}
	peer.start()
	return peer
}
