package interop

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"perch/tests/internal/rig"
)

// rawClient writes its own messages, so that it can choose their ids.
type rawClient struct {
	name    string
	modern  bool
	headers []string
	stream  io.ReadCloser
}

// Half of the clients are of each era. All calls are at the child at once, and a
// fifth of them are cancelled, by the id that everyone uses.
func TestFiftyClientsWithTheSameIDsGetOnlyTheirOwnMessages(t *testing.T) {
	for _, revision := range rig.Eras {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			perch := rig.Start(t, rig.NoAuth, startProbe(t, "stdio", revision).Entry("probe"))
			pids, url := perch.WaitRunning("probe"), perch.URL("/servers/probe/mcp")
			observer := &user{session: perch.Connect("/servers/probe/mcp", rig.Legacy).ClientSession}

			var cancelled, kept []*rawClient
			for i := range 50 {
				c := &rawClient{name: fmt.Sprint("client", i), modern: i%2 == 0}
				c.hold(t, url)
				observer.awaitState(t, c.name, "running")
				if i%5 == 0 {
					cancelled = append(cancelled, c)
				} else {
					kept = append(kept, c)
				}
			}
			for _, c := range cancelled {
				c.cancel(t, url)
				observer.awaitState(t, c.name, "cancelled")
			}
			observer.call(t, "release", "", nil)
			for _, c := range kept {
				requireEqual(t, c.messages(t), []string{"progress 7 1 " + c.name, "progress 7 2 " + c.name, "result 7 " + c.name})
			}
			perch.RequireUndisturbed(pids)
		})
	}
}

func (c *rawClient) hold(t *testing.T, url string) {
	meta := `"progressToken":7`
	if c.modern {
		c.headers = []string{"MCP-Protocol-Version: " + rig.Modern, "Mcp-Method: tools/call", "Mcp-Name: hold"}
		meta += fmt.Sprintf(`,%q:%q,%q:{}`, mcp.MetaKeyProtocolVersion, rig.Modern, mcp.MetaKeyClientCapabilities)
	} else {
		c.headers = rig.OpenSession(t, url)
	}
	call := fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"hold","arguments":{"text":%q},"_meta":{%s}}}`, c.name, meta)
	resp := rig.Open(t, http.MethodPost, url, call, c.headers...) //nolint:bodyclose // the rig closes it
	requireEqual(t, resp.StatusCode, http.StatusOK)
	c.stream = resp.Body
}

func (c *rawClient) cancel(t *testing.T, url string) {
	if c.modern {
		rig.Check(t, c.stream.Close())
		return
	}
	reply := rig.Post(t, url, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`, c.headers...)
	requireEqual(t, reply.Status, http.StatusAccepted)
}

// messages sums up all that the call's stream carries.
func (c *rawClient) messages(t *testing.T) (summaries []string) {
	body, err := io.ReadAll(c.stream)
	rig.Check(t, err)
	for line := range strings.Lines(string(body)) {
		data, isData := strings.CutPrefix(strings.TrimSpace(line), "data:")
		switch m := gjson.Parse(data); {
		case !isData || data == "":
		case m.Get("method").Str == "notifications/progress":
			summaries = append(summaries, fmt.Sprintf("progress %s %s %s", m.Get("params.progressToken").Raw, m.Get("params.progress"), m.Get("params.message")))
		case m.Get("result").Exists():
			summaries = append(summaries, fmt.Sprintf("result %s %s", m.Get("id").Raw, m.Get("result.content.0.text")))
		default:
			summaries = append(summaries, data)
		}
	}
	return summaries
}

func TestStatelessServerWorksBehindARoundRobinProxy(t *testing.T) {
	for _, revision := range rig.Eras {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			proxy, calls := roundRobin(t, revision)
			perch := rig.Start(t, proxy.Entry("pair"))
			requireEqual(t, perch.WaitState("pair", "running").Protocol, revision)
			for _, era := range rig.Eras {
				c := &cell{perch: perch, client: side{"stateful", era}, server: side{"stateless", revision}}
				c.user = c.connect(t, "pair")
				before := [2]int32{calls[0].Load(), calls[1].Load()}
				for range 4 {
					c.checkCall(t)
					c.checkProgress(t)
				}
				c.checkCompletion(t)
				// Each round of one call lands on the other instance.
				c.checkAsking(t, c.session, "form sampling url", "typed:robin sampled:wren accept")
				if calls[0].Load() == before[0] || calls[1].Load() == before[1] {
					t.Fatal("one instance got no request")
				}
			}
			perch.RequireUndisturbed(map[string]int{"pair": 0})
		})
	}
}

// roundRobin puts two probes behind one address, and counts the requests to each.
func roundRobin(t *testing.T, revision string) (*rig.Peer, *[2]atomic.Int32) {
	var instances [2]*url.URL
	for i := range instances {
		var err error
		instances[i], err = url.Parse(startProbe(t, "stateless", revision).URL)
		rig.Check(t, err)
	}
	var turn atomic.Int32
	var requests [2]atomic.Int32
	return &rig.Peer{URL: serve(t, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		i := turn.Add(1) % 2
		requests[i].Add(1)
		r.SetURL(instances[i])
	}})}, &requests
}
