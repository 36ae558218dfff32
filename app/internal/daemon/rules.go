package daemon

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"perch/app/control"
	"perch/app/internal/approval"
	"perch/app/internal/gateway"
	"perch/app/internal/review"
	"perch/registry"
	"perch/supervisor"
)

// maxShown bounds the arguments that a person is shown.
const maxShown = 256 << 10

// rules are the review of changed tools and the approval of calls.
type rules struct {
	*daemon
	book *review.Book
	desk approval.Desk
}

func (d *daemon) setRulesUp() (feature, error) {
	r := &rules{daemon: d, book: review.Open(filepath.Join(d.options.Home.State, "accepted-tools.json"), d.secrets.redact)}
	d.routing.Held, d.routing.Approve = r.book.Held, r.approve
	announce := d.supervision.ListChanged
	d.supervision.ListChanged = func(server, client string, list supervisor.List) {
		announce(server, client, list)
		if list == supervisor.Tools {
			go r.notice(server, client) // the supervisor must not wait for the disk
		}
	}
	return feature{
		routes: map[string]func(*exchange) error{
			"GET /v1/review": r.getReview, "POST /v1/review": r.postReview,
			"GET /v1/approvals": r.getApprovals, "POST /v1/approvals": r.postApprovals,
		},
		apply:    func(reg *registry.Registry) { r.book.Apply(reg.Servers) },
		describe: r.describe,
		close:    r.book.Save,
	}, nil
}

// notice has a new list judged, even if no client asks for it.
func (r *rules) notice(name, client string) {
	if server := r.supervisor.Server(name); server != nil {
		r.book.Notice(server, client)
		r.changes.notify()
	}
}

func (r *rules) describe(status *control.Status) {
	for i, shown := range status.Servers { // all first, so that Held has one save to make
		if server := r.supervisor.Server(shown.Name); server != nil {
			status.Servers[i].ChangedTools = r.book.Count(server)
		}
	}
	for i := range status.Servers {
		shown := &status.Servers[i]
		server := r.supervisor.Server(shown.Name)
		if server == nil {
			continue
		}
		offer, settings := server.Offer(""), server.Settings()
		held := r.book.Held(server, "", offer)
		for _, tool := range offer.Items(supervisor.Tools) {
			if held[tool.Key] && tool.Fault == "" && !settings.ToolDisabled(tool.Key) {
				shown.Tools = max(shown.Tools-1, 0)
			}
		}
	}
	status.Warnings = append(status.Warnings, r.book.Warnings()...)
}

func (r *rules) getReview(x *exchange) error {
	server, err := x.server()
	if err != nil {
		return err
	}
	return x.send(r.book.Changes(server))
}

func (r *rules) postReview(x *exchange) error {
	server, err := x.server()
	if err != nil {
		return err
	}
	var digests []string
	if err := x.receive(&digests); err != nil {
		return err
	}
	defer r.listChanged(server.Name(), "", supervisor.Tools)
	return r.book.Accept(server, digests)
}

func (r *rules) approve(ctx context.Context, q gateway.Question) error {
	arguments := "{}"
	if q.Arguments != nil {
		arguments = review.Show(q.Arguments, r.secrets.redact)
	}
	if hidden := len(arguments) - maxShown; hidden > 0 {
		arguments = fmt.Sprintf("%s\n… and %d more bytes, which are not shown", strings.ToValidUTF8(arguments[:maxShown], ""), hidden)
	}
	patience := approval.Patience
	if limit := q.Server.Settings().ReadTimeout; limit > 0 {
		patience = min(patience, limit)
	}
	return r.desk.Ask(ctx, approval.Request{
		Approval: control.Approval{
			Assistant: q.Assistant, Server: q.Server.Name(), Arguments: arguments,
			Tool: review.Visible(fmt.Sprintf("%.200s", r.secrets.redact(q.Tool))),
		},
		// The hour is for the tool as it was then.
		Kind:     fmt.Sprintf("%q %q %q %x", q.Assistant, q.Server.Name(), q.Tool, sha256.Sum256(q.Definition)),
		Patience: patience, Waiting: q.Waiting,
	})
}

func (r *rules) getApprovals(x *exchange) error {
	ctx, cancel := context.WithCancel(x.req.Context())
	defer cancel()
	go func() {
		select {
		case <-r.stopped:
			cancel()
		case <-ctx.Done():
		}
	}()
	return r.desk.Watch(ctx, func(waiting []control.Approval) error { return x.send(waiting) })
}

func (r *rules) postApprovals(x *exchange) error {
	var decision control.Decision
	if err := x.receive(&decision); err != nil {
		return err
	}
	return r.desk.Decide(decision)
}
