package channels

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"perch/tests/internal/rig"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

// request is a legacy request with id 7; params are the members of an object.
func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":%q,"params":{%s}}`, method, params)
}

func call(tool string) string {
	return request("tools/call", fmt.Sprintf(`"name":%q,"arguments":{},"_meta":{"progressToken":"p"}`, tool))
}

func initialize(revision, capabilities string) string {
	return request("initialize", fmt.Sprintf(`"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"wire","version":"1"}`, revision, capabilities))
}

// modern is a modern request; params, if any, end in a comma.
func modern(method, params string) string {
	return request(method, params+`"_meta":{"progressToken":"p","io.modelcontextprotocol/protocolVersion":"`+rig.Modern+
		`","io.modelcontextprotocol/clientCapabilities":{}}`)
}

// client is a URL and the headers that go with every request to it.
type client struct {
	t       *testing.T
	url     string
	headers []string
}

func visit(t *testing.T, perch *rig.Perch, route string) client {
	return client{t, perch.URL(route), []string{rig.Bearer(perch.Token())}}
}

func (c client) with(headers ...string) client {
	c.headers = slices.Concat(c.headers, headers)
	return c
}

func (c client) at(url string) client {
	c.url = url
	return c
}

func (c client) modern(method string, headers ...string) client {
	return c.with("MCP-Protocol-Version: "+rig.Modern, "Mcp-Method: "+method).with(headers...)
}

func (c client) session(revision, capabilities string) client {
	c.t.Helper()
	id := c.post(initialize(revision, capabilities), http.StatusOK).Header.Get("Mcp-Session-Id")
	c = c.with("Mcp-Session-Id: "+id, "MCP-Protocol-Version: "+revision)
	c.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`, http.StatusAccepted)
	return c
}

func (c client) do(method, body string, status int) rig.Reply {
	c.t.Helper()
	reply := rig.Request(c.t, method, c.url, body, c.headers...)
	if reply.Status != status {
		c.t.Fatalf("%s %.200s: want status %d, got %d: %.500s", method, body, status, reply.Status, reply.Body)
	}
	return reply
}

func (c client) post(body string, status int) rig.Reply {
	c.t.Helper()
	return c.do(http.MethodPost, body, status)
}

// result requires a successful answer.
func (c client) result(body string) gjson.Result {
	c.t.Helper()
	reply := c.post(body, http.StatusOK)
	if !reply.Get("result").Exists() {
		c.t.Fatalf("%s got %.500s", body, reply.Body)
	}
	return reply.Get("result")
}

func (c client) refused(body string, status int, code int64) rig.Reply {
	c.t.Helper()
	reply := c.post(body, status)
	if reply.Get("error.code").Int() != code {
		c.t.Fatalf("%.200s: want error %d, got %.500s", body, code, reply.Body)
	}
	return reply
}

func (c client) send(method string, body io.Reader) *http.Response {
	c.t.Helper()
	req, err := http.NewRequestWithContext(rig.Context(c.t), method, c.url, body)
	rig.Check(c.t, err)
	for _, header := range append([]string{"Content-Type: application/json", "Accept: application/json, text/event-stream"}, c.headers...) {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	rig.Check(c.t, err)
	return resp
}

// stream is an event stream that is read only on demand.
type stream struct {
	t      *testing.T
	body   io.Closer
	lines  *bufio.Reader
	lastID string
}

// open posts the body or, if that is empty, sends a GET.
func (c client) open(body string) *stream {
	c.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	resp := c.send(method, strings.NewReader(body))
	c.t.Cleanup(func() { resp.Body.Close() })
	if resp.Header.Get("Content-Type") != "text/event-stream" {
		text, _ := io.ReadAll(resp.Body)
		c.t.Fatalf("want a stream, got %s: %.500s", resp.Status, text)
	}
	return &stream{t: c.t, body: resp.Body, lines: bufio.NewReader(resp.Body)}
}

func (c client) resume(id string) *stream {
	c.t.Helper()
	return c.with("Last-Event-ID: " + id).open("")
}

func (s *stream) close() { s.body.Close() }

// event returns the data of the next event, which is empty in a primer.
func (s *stream) event() (data string, err error) {
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return "", err
		}
		switch field, value, _ := strings.Cut(line, ":"); field {
		case "id":
			s.lastID = strings.TrimSpace(value)
		case "data":
			return strings.TrimSpace(value), nil
		}
	}
}

// expect requires that the next message has this value at a path.
func (s *stream) expect(path, want string) gjson.Result {
	s.t.Helper()
	for {
		data, err := s.event()
		if err == nil && data == "" {
			continue
		}
		if err != nil || gjson.Get(data, path).String() != want {
			s.t.Fatalf("want %s = %q, got %.500s (%v)", path, want, data, err)
		}
		return gjson.Parse(data)
	}
}

// skipTo reads up to the first message that has this value at a path.
func (s *stream) skipTo(path, want string) {
	s.t.Helper()
	for {
		data, err := s.event()
		rig.Check(s.t, err)
		if gjson.Get(data, path).String() == want {
			return
		}
	}
}

// expectEnd requires that Perch ends the stream with no further message.
func (s *stream) expectEnd() {
	s.t.Helper()
	data, err := s.event()
	for data == "" && err == nil {
		data, err = s.event()
	}
	if err != io.EOF { //nolint:errorlint // a clean end is exactly this
		s.t.Fatalf("want the stream's end, got %.500s (%v)", data, err)
	}
}
