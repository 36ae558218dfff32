package rig

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Initialize is the first message of a legacy session.
const Initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + Legacy +
	`","capabilities":{},"clientInfo":{"name":"perch-tests","version":"1"}}}`

// Reply is an HTTP answer, read to its end.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Post sends JSON-RPC exactly as written. Each header is "Name: value".
func Post(t testing.TB, url, message string, headers ...string) Reply {
	t.Helper()
	return Request(t, http.MethodPost, url, message, headers...)
}

// Request is Post with another method.
func Request(t testing.TB, method, url, message string, headers ...string) Reply {
	t.Helper()
	resp := Open(t, method, url, message, headers...)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	Check(t, err)
	return Reply{resp.StatusCode, resp.Header, string(body)}
}

// Open is Request for an answer that the test reads as it comes. It is closed when the test ends.
func Open(t testing.TB, method, url, message string, headers ...string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(Context(t), method, url, strings.NewReader(message))
	Check(t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			req.Host = value
		} else {
			req.Header.Set(name, value)
		}
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	Check(t, err)
	t.Cleanup(func() { resp.Body.Close() })
	return resp
}

// Get reads a path, such as "result.tools.0.name", in the answer's last
// message, whether it came as JSON or as an event stream.
func (r Reply) Get(path string) gjson.Result {
	message := r.Body
	for line := range strings.Lines(r.Body) {
		if data, ok := strings.CutPrefix(line, "data:"); ok {
			message = data
		}
	}
	return gjson.Get(message, path)
}

// Bearer is the header that carries a token.
func Bearer(token string) string { return "Authorization: Bearer " + token }

// OpenSession starts a legacy session, and returns the headers for its requests.
func OpenSession(t testing.TB, url string, headers ...string) []string {
	t.Helper()
	reply := Post(t, url, Initialize, headers...)
	if reply.Get("result.protocolVersion").Str != Legacy {
		t.Fatalf("initialize got %+v", reply)
	}
	session := append([]string{"MCP-Protocol-Version: " + Legacy}, headers...)
	if id := reply.Header.Get("Mcp-Session-Id"); id != "" {
		session = append(session, "Mcp-Session-Id: "+id)
	}
	reply = Post(t, url, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, session...)
	if reply.Status != http.StatusAccepted {
		t.Fatalf("notifications/initialized got %+v", reply)
	}
	return session
}
