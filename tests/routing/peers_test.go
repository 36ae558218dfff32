package routing

import (
	"bufio"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"perch/tests/internal/rig"
)

const (
	doTool   = `{"name":"do","inputSchema":{"type":"object"}}`
	askable  = `{"sampling":{},"elicitation":{"form":{},"url":{}}}`
	question = `{"method":"elicitation/create","params":{"message":"Which bird?","requestedSchema":{"type":"object","properties":{}}}}`
	accept   = `{"action":"accept"}`
)

// server is a child, as a test sees it.
type server struct {
	rig.Peer
	t    *testing.T
	name string
}

// newServer takes pairs of a list's field and its items.
func newServer(t *testing.T, name, era string, lists ...string) *server {
	env := map[string]string{"CHILD_NAME": name, "CHILD_ERA": era, "CHILD_JOURNAL": filepath.Join(t.TempDir(), "journal"), "GORACE": "atexit_sleep_ms=0"}
	for pair := range slices.Chunk(lists, 2) {
		env["CHILD_"+pair[0]] = pair[1]
	}
	return &server{rig.Peer{Command: self(t), Env: env}, t, name}
}

func self(t *testing.T) []string {
	program, err := os.Executable()
	rig.Check(t, err)
	return []string{program}
}

func start(t *testing.T, servers ...*server) *rig.Perch {
	parts, names := []string{rig.NoAuth}, []string{}
	for _, s := range servers {
		parts, names = append(parts, s.Entry(s.name)), append(names, s.name)
	}
	perch := rig.Start(t, parts...)
	perch.WaitRunning(names...)
	return perch
}

func (s *server) journal() string {
	data, _ := os.ReadFile(s.Env["CHILD_JOURNAL"]) // it may not have started
	return string(data)
}

// awaitRead waits until the server has read a text exactly so many times.
func (s *server) awaitRead(text string, times int) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		if got := strings.Count(s.journal(), text); got != times {
			return fmt.Errorf("%s came %d times, not %d:\n%s", text, got, times, s.journal())
		}
		return nil
	})
}

// newGate returns a quoted path for a child to wait for, and what ends the wait.
func newGate(t *testing.T) (path string, open func()) {
	file := filepath.Join(t.TempDir(), "gate")
	return fmt.Sprintf("%q", file), func() { rig.Check(t, os.WriteFile(file, nil, 0o600)) }
}

// client speaks streamable HTTP, and keeps every message that it gets.
type client struct {
	t            *testing.T
	url          string
	modern       bool
	capabilities string
	headers      []string
	lastID       int

	mu    sync.Mutex
	inbox []gjson.Result
}

func connect(t *testing.T, url, era, capabilities string, headers ...string) *client {
	c := &client{t: t, url: url, modern: era == rig.Modern, capabilities: capabilities, headers: append(headers, "MCP-Protocol-Version: "+era)}
	if !c.modern {
		reply := rig.Post(t, url, strings.Replace(rig.Initialize, "{}", capabilities, 1), headers...)
		c.headers = append(c.headers, "Mcp-Session-Id: "+reply.Header.Get("Mcp-Session-Id"))
		c.post(`{"method":"notifications/initialized"}`)
		go c.exchange(http.MethodGet, "")
	}
	return c
}

// exchange leaves failures to the wait for a message, which shows the inbox.
func (c *client) exchange(method, body string, headers ...string) {
	req, _ := http.NewRequestWithContext(c.t.Context(), method, c.url, strings.NewReader(body))
	for _, header := range slices.Concat(c.headers, headers, []string{"Content-Type: application/json", "Accept: application/json, text/event-stream"}) {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		c.keep(fmt.Sprintf(`{"failure":%q}`, err))
		return
	}
	defer resp.Body.Close()
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if line := strings.TrimPrefix(lines.Text(), "data: "); strings.HasPrefix(line, "{") {
			c.keep(line)
		}
	}
}

func (c *client) keep(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inbox = append(c.inbox, gjson.Parse(message))
}

func (c *client) post(message string) { c.exchange(http.MethodPost, with(message, `"jsonrpc":"2.0"`)) }

// begin sends a request, and returns what waits for its response. meta are members of _meta.
func (c *client) begin(method, params string, meta ...string) (response func() gjson.Result) {
	var headers []string
	if c.modern {
		meta = append(meta, `"io.modelcontextprotocol/protocolVersion":"`+rig.Modern+`"`, `"io.modelcontextprotocol/clientCapabilities":`+c.capabilities)
		headers = []string{"Mcp-Method: " + method}
		if name := cmp.Or(gjson.Get(params, "name").Str, gjson.Get(params, "uri").Str, gjson.Get(params, "taskId").Str); name != "" {
			headers = append(headers, "Mcp-Name: "+name)
		}
	}
	if meta != nil {
		params = with(params, `"_meta":{`+strings.Join(meta, ",")+`}`)
	}
	c.lastID++
	id := fmt.Sprintf(`"r%d"`, c.lastID)
	go c.exchange(http.MethodPost, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params), headers...)
	return func() gjson.Result {
		c.t.Helper()
		return c.await(`"id":`+id, 1)
	}
}

func (c *client) request(method, params string, meta ...string) gjson.Result {
	c.t.Helper()
	return c.begin(method, params, meta...)()
}

func call(tool, arguments string) string {
	return fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments)
}

func (c *client) call(tool, arguments string) gjson.Result {
	c.t.Helper()
	return c.request("tools/call", call(tool, arguments))
}

// retry is a call again, with the answer to the one question of a result.
func retry(params string, asked gjson.Result, answer string) string {
	return with(params, `"requestState":`+asked.Get("result.requestState").Raw,
		`"inputResponses":{`+asked.Get("result.inputRequests.@keys.0").Raw+`:`+answer+`}`)
}

// converse makes a call that asks one question, and answers it as its era does.
func (c *client) converse(params, answer string, meta ...string) (asked, response gjson.Result) {
	c.t.Helper()
	if c.modern {
		asked = c.request("tools/call", params, meta...)
		want(c.t, asked, "result.resultType", "input_required")
		return asked.Get("result.inputRequests.@values.0"), c.request("tools/call", retry(params, asked, answer), meta...)
	}
	const method = `"method":"elicitation/create"`
	earlier := len(c.received(method))
	pending := c.begin("tools/call", params, meta...)
	asked = c.await(method, earlier+1)
	c.post(`{"id":` + asked.Get("id").Raw + `,"result":` + answer + `}`)
	return asked, pending()
}

func (c *client) subscribe(uri string) {
	c.t.Helper()
	if c.modern {
		c.begin("subscriptions/listen", fmt.Sprintf(`{"notifications":{"resourceSubscriptions":[%q]}}`, uri))
		want(c.t, c.await("acknowledged", 1), "params.notifications.resourceSubscriptions.0", uri)
	} else {
		want(c.t, c.request("resources/subscribe", fmt.Sprintf(`{"uri":%q}`, uri)), "result", "{}")
	}
}

func (c *client) read(uri string) gjson.Result {
	c.t.Helper()
	return c.request("resources/read", fmt.Sprintf(`{"uri":%q}`, uri))
}

func (c *client) received(text string) []gjson.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.inbox), func(m gjson.Result) bool { return !strings.Contains(m.Raw, text) })
}

// await returns the nth message that has a text.
func (c *client) await(text string, nth int) gjson.Result {
	c.t.Helper()
	rig.Eventually(c.t, func() error {
		if len(c.received(text)) < nth {
			return fmt.Errorf("message %d with %s is not among %v", nth, text, c.received(""))
		}
		return nil
	})
	return c.received(text)[nth-1]
}

func (c *client) requireNone(text string) {
	c.t.Helper()
	if got := c.received(text); len(got) > 0 {
		c.t.Fatalf("the client got %v", got)
	}
}

func want(t *testing.T, message gjson.Result, path, value string) {
	t.Helper()
	if got := message.Get(path).String(); got != value {
		t.Fatalf("%s is %q, not %q, in %s", path, got, value, message.Raw)
	}
}

func eachEra(t *testing.T, test func(t *testing.T, era string)) {
	t.Parallel()
	for _, era := range rig.Eras {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			test(t, era)
		})
	}
}

// eachPair gives a test a server named "a" and a client's era.
func eachPair(t *testing.T, test func(t *testing.T, perch *rig.Perch, a *server, era string)) {
	eachEra(t, func(t *testing.T, serverEra string) {
		for _, era := range rig.Eras {
			t.Run("client "+era, func(t *testing.T) {
				a := newServer(t, "a", serverEra)
				test(t, start(t, a), a, era)
			})
		}
	})
}
