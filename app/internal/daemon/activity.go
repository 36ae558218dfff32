package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"perch/app/control"
	"perch/app/internal/activity"
	"perch/app/internal/gateway"
	"perch/registry"
)

func (d *daemon) setActivityUp() (feature, error) {
	log := activity.New(activity.Options{
		Path:   filepath.Join(d.options.Home.State, "activity.db"),
		Redact: d.secrets.redact, Warned: d.changes.notify,
	})
	open, closeFollowers := context.WithCancel(context.Background())
	d.routing.Finished = func(call gateway.Finished) {
		d.lull.noteWork() // a bridge's calls are no HTTP requests
		if settings := log.Settings(); settings.Enabled {
			log.Record(activityOf(call, settings.StoreContent))
		}
	}
	return feature{
		routes: map[string]func(*exchange) error{
			"POST /v1/activity":          func(x *exchange) error { return sendActivity(open, x, log) },
			"POST /v1/activity/summary":  func(x *exchange) error { return sendActivitySummary(x, log) },
			"POST /v1/activity/settings": d.postActivitySettings,
		},
		apply:    func(reg *registry.Registry) { log.Configure(reg.Activity) },
		describe: func(status *control.Status) { status.Warnings = append(status.Warnings, log.Warnings()...) },
		close:    func() { closeFollowers(); log.Close() },
	}, nil
}

func activityOf(call gateway.Finished, withContent bool) control.Activity {
	record := control.Activity{
		Time: call.Began, Assistant: call.Assistant, Server: call.Server, Tool: call.Tool, Outcome: call.Outcome,
		DurationMS: float64(call.Duration) / float64(time.Millisecond), RequestBytes: len(call.Arguments),
	}
	if withContent {
		record.Arguments = activity.Content(record.RequestBytes, func() json.RawMessage { return bytes.Clone(call.Arguments) })
	}
	if response := call.Response; response != nil {
		record.ResponseBytes = response.Size()
		answer := response.Result
		if response.Error != nil {
			answer = response.Error
		}
		if withContent {
			record.Result = activity.Content(record.ResponseBytes, answer.JSON)
		}
	}
	return record
}

// sendActivity answers until the client leaves or open ends.
func sendActivity(open context.Context, x *exchange, log *activity.Log) error {
	var query control.ActivityQuery
	if err := x.receive(&query); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(x.req.Context())
	defer cancel()
	defer context.AfterFunc(open, cancel)()
	err := log.Calls(ctx, query, func(calls []control.Activity) error { return x.send(control.ActivityEvent{Calls: calls}) })
	if err == nil || query.Follow && ctx.Err() != nil {
		return nil
	}
	return x.send(control.ActivityEvent{Error: err.Error()})
}

func sendActivitySummary(x *exchange, log *activity.Log) error {
	var filter control.ActivityFilter
	if err := x.receive(&filter); err != nil {
		return err
	}
	summary, err := log.Summary(filter)
	if err != nil {
		return err
	}
	return x.send(summary)
}

func (d *daemon) postActivitySettings(x *exchange) error {
	var settings registry.Activity
	if err := x.receive(&settings); err != nil {
		return err
	}
	return d.edit(registry.SetActivity(settings))
}
