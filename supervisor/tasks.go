package supervisor

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"perch/transport"
)

const (
	maxTasks = 1024
	// taskLife is how long a task that states no lifetime is taken to be open.
	taskLife = time.Hour
)

// tasks remembers who began the things that outlast a call: tasks, and URL
// elicitations. What the server later says of them goes to that caller alone.
type tasks struct {
	mu  sync.Mutex
	all []*task // oldest first
}

type task struct {
	key       string // a task's id, or elicitationKey
	origin    *flight
	openUntil time.Time
}

func elicitationKey(params transport.Object) string {
	if !params.Has("elicitationId") {
		return ""
	}
	return "\x00" + params.Text("elicitationId")
}

func relatedTask(m *transport.Message) string {
	return m.Meta().Object(transport.MetaRelatedTask).Text("taskId")
}

// statusOf returns the task whose status a notification reports, or "".
func statusOf(m *transport.Message) string {
	if !strings.HasPrefix(m.Method, "notifications/tasks") {
		return ""
	}
	return m.Params.Text("taskId")
}

// isPersonal reports a notification that only one caller may see.
func isPersonal(m *transport.Message) bool {
	return m.Params.Has("taskId") || m.Params.Has("elicitationId") || relatedTask(m) != ""
}

func (t *tasks) add(entry *task) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.all) == maxTasks {
		t.all = slices.Delete(t.all, 0, 1)
	}
	t.all = append(t.all, entry)
}

func (t *tasks) find(match func(*task) bool) *task {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, entry := range slices.Backward(t.all) {
		if match(entry) {
			return entry
		}
	}
	return nil
}

func (t *tasks) byKey(key string) *task {
	return t.find(func(entry *task) bool { return entry.key == key })
}

func (t *tasks) anyOpen() bool {
	return t.find(func(entry *task) bool { return time.Now().Before(entry.openUntil) }) != nil
}

// byCall returns the call with this id, if it began a task, which goes on using its progress token.
func (t *tasks) byCall(id string) *flight {
	if entry := t.find(func(entry *task) bool { return entry.origin.id == id }); entry != nil {
		return entry.origin
	}
	return nil
}

// concerning returns the call that began what a message is about.
func (t *tasks) concerning(m *transport.Message) *flight {
	t.update(m.Params.Text("taskId"), m.Params.Text("status"))
	for _, key := range []string{m.Params.Text("taskId"), relatedTask(m), elicitationKey(m.Params)} {
		if entry := t.byKey(key); key != "" && entry != nil {
			return entry.origin
		}
	}
	return nil
}

func (t *tasks) update(id, status string) {
	if entry := t.byKey(id); entry != nil && (status == "completed" || status == "failed" || status == "cancelled") {
		t.mu.Lock()
		defer t.mu.Unlock()
		entry.openUntil = time.Time{}
	}
}

func (t *tasks) noteElicitation(params transport.Object, caller Caller) {
	if key := elicitationKey(params); key != "" {
		t.add(&task{key: key, origin: &flight{call: &Call{Caller: caller}}})
	}
}

// observe learns from an answer, and takes other clients' tasks out of a list.
func (t *tasks) observe(f *flight, answer *transport.Message) *transport.Message {
	request, result := f.call.Request, answer.Result
	switch {
	case answer.Error != nil:
		for _, params := range transport.ParseArray(answer.Error.Object("data").Get("elicitations")) {
			t.noteElicitation(transport.ParseObject(params), f.call.Caller)
		}
	case request.Method == "tasks/list":
		listed := slices.DeleteFunc(transport.ParseArray(result.Get("tasks")), func(listed json.RawMessage) bool {
			entry := t.byKey(transport.ParseObject(listed).Text("taskId"))
			return entry == nil || entry.origin.call.Client.ID != f.call.Client.ID
		})
		return answer.WithResult(result.With("tasks", transport.JoinArray(listed)))
	case request.Method == "tasks/result":
		t.update(request.Params.Text("taskId"), "completed")
	case strings.HasPrefix(request.Method, "tasks/"):
		t.update(request.Params.Text("taskId"), result.Text("status"))
	case result.Has("task"):
		t.begin(f, result.Object("task"), "ttl")
	case result.Has("taskId"):
		t.begin(f, result, "ttlMs")
	}
	return answer
}

func (t *tasks) begin(f *flight, created transport.Object, lifeKey string) {
	life := taskLife
	if ms, err := strconv.ParseInt(string(created.Get(lifeKey)), 10, 40); err == nil && ms > 0 {
		life = time.Duration(ms) * time.Millisecond
	}
	// The arguments may be large, and are no longer needed.
	origin := &flight{id: f.id, token: slices.Clone(f.token), call: &Call{Client: Client{ID: f.call.Client.ID}, Caller: f.call.Caller}}
	t.add(&task{key: created.Text("taskId"), origin: origin, openUntil: time.Now().Add(life)})
	t.update(created.Text("taskId"), created.Text("status"))
}
