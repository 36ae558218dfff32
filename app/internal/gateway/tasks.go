package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"perch/registry"
	"perch/supervisor"
	"perch/transport"
)

// On a merged route a task's id begins with its server's name, so that two
// servers may use one id and no table has to outlive the daemon.

func publicTask(server string) func(string) string {
	return func(id string) string { return server + separator + id }
}

func ownTask(server string) func(string) string {
	return func(id string) string { return strings.TrimPrefix(id, server+separator) }
}

// renameTasks changes the task ids in params or a result, wherever MCP puts them.
func renameTasks(body transport.Object, rename func(string) string) transport.Object {
	task := func(task transport.Object) transport.Object {
		if task.Text("taskId") == "" {
			return nil
		}
		return task.WithText("taskId", rename(task.Text("taskId")))
	}
	if changed := task(body); changed != nil {
		body = changed
	}
	if changed := editMember(body, "task", task); changed != nil {
		body = changed
	}
	related := func(meta transport.Object) transport.Object { return editMember(meta, transport.MetaRelatedTask, task) }
	if changed := editMember(body, "_meta", related); changed != nil {
		body = changed
	}
	return editEach(body, "tasks", task)
}

// taskNamer gives a caller the task ids that it knows.
type taskNamer struct {
	caller supervisor.Caller
	server string
}

func (t taskNamer) Notify(m *transport.Message) {
	t.caller.Notify(m.WithParams(renameTasks(m.Params, publicTask(t.server))))
}

func (t taskNamer) Ask(ctx context.Context, m *transport.Message) *transport.Message {
	if strings.HasPrefix(m.Method, "tasks/") || m.Params.Has("task") {
		return t.caller.Ask(ctx, m) // a task that the client runs, under the client's own id
	}
	answer := t.caller.Ask(ctx, m.WithParams(renameTasks(m.Params, publicTask(t.server))))
	return answer.WithResult(renameTasks(answer.Result, ownTask(t.server)))
}

type taskKey struct{ server, id string }

// noteTask remembers who began a task. To a shared server all assistants are
// one client, so it cannot keep them from each other's tasks itself.
func (g *Gateway) noteTask(r *request, server *supervisor.Server, result transport.Object) {
	id := cmp.Or(result.Object("task").Text("taskId"), result.Text("taskId"))
	if id != "" && len(id) <= maxLink && !strings.HasPrefix(r.Method, "tasks/") {
		g.taskOwners.Add(taskKey{server.Name(), id}, r.assistant)
	}
}

func (g *Gateway) isAnothersTask(r *request, server *supervisor.Server, params transport.Object) bool {
	if !strings.HasPrefix(r.Method, "tasks/") || server.Settings().Scope == registry.PerClient {
		return false
	}
	owner, known := g.taskOwners.Get(taskKey{server.Name(), params.Text("taskId")})
	return known && owner != r.assistant
}

func unknownTask(r *request) *transport.Message {
	return r.Refuse(transport.CodeInvalidParams, fmt.Sprintf("unknown task %.200q", r.Params.Text("taskId")))
}

func (g *Gateway) routeTask(ctx context.Context, r *request) *transport.Message {
	name, _, named := strings.Cut(r.Params.Text("taskId"), separator)
	server := g.server(r.route, name)
	if !named || server == nil {
		return unknownTask(r)
	}
	return g.forward(ctx, r, server, r.Params)
}

// listTasks gathers the client's tasks from the running servers that keep a list.
func (g *Gateway) listTasks(ctx context.Context, r *request) *transport.Message {
	const maxPages = 100
	if r.Params.Text("cursor") != "" {
		return unknownCursor(r)
	}
	var tasks []json.RawMessage
	for _, server := range g.members(r.route) {
		if !server.Offer(r.client.ID).Capability("tasks").Has("list") || server.Status().Instances == 0 {
			continue
		}
		params := r.Params
		for range maxPages {
			page := g.forward(ctx, r, server, params)
			if page == nil {
				return nil
			}
			tasks = append(tasks, transport.ParseArray(page.Result.Get("tasks"))...)
			if page.Result.Text("nextCursor") == "" {
				break
			}
			params = params.With("cursor", page.Result.Get("nextCursor"))
		}
	}
	return r.Reply(transport.Object{}.With("tasks", transport.JoinArray(tasks)))
}
