package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"perch/registry"
)

// ActivityWarning begins each of Status.Warnings that is about the record of calls.
const ActivityWarning = "the activity record "

// CallOutcome is how a tool call ended.
type CallOutcome string

// The outcomes.
const (
	Succeeded CallOutcome = "ok"
	ToolError CallOutcome = "tool_error" // the server answered with an error
	NoAnswer  CallOutcome = "no_answer"
	Denied    CallOutcome = "denied" // by a rule or a person
	Cancelled CallOutcome = "cancelled"
)

// CallOutcomes lists every outcome.
func CallOutcomes() []CallOutcome {
	return []CallOutcome{Succeeded, ToolError, NoAnswer, Denied, Cancelled}
}

// Activity is the record of one tool call.
type Activity struct {
	ID            int64       `json:"id"`
	Time          time.Time   `json:"time"`
	Assistant     string      `json:"assistant"`
	Server        string      `json:"server"`
	Tool          string      `json:"tool"`
	DurationMS    float64     `json:"duration_ms"`
	RequestBytes  int         `json:"request_bytes"`
	ResponseBytes int         `json:"response_bytes"`
	Outcome       CallOutcome `json:"outcome"`
	// These are kept only if the person has turned that on.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
}

// ActivityFilter chooses calls. A field that is left out matches them all.
type ActivityFilter struct {
	ID        int64       `json:"id,omitempty"`
	Server    string      `json:"server,omitempty"`
	Assistant string      `json:"assistant,omitempty"`
	Tool      string      `json:"tool,omitempty"` // any part of its name, in any case
	Outcome   CallOutcome `json:"outcome,omitempty"`
	Since     time.Time   `json:"since,omitzero"`
}

// ActivityQuery asks for the last calls that match a filter.
type ActivityQuery struct {
	ActivityFilter
	Last    int  `json:"last"`
	Content bool `json:"content,omitempty"` // with the arguments and results that were stored
	Follow  bool `json:"follow,omitempty"`
}

// ActivityEvent is a batch of calls, or the reason why no more follow.
type ActivityEvent struct {
	Calls []Activity `json:"calls,omitempty"`
	Error string     `json:"error,omitempty"`
}

// ActivitySummary sums up the calls that match a filter.
type ActivitySummary struct {
	// Periods are of equal length, and reach from Since, or else the first call, until now.
	Periods []ActivityPeriod `json:"periods"`
	Servers []ServerActivity `json:"servers"` // the busiest first
	// Assistants has all that are on record, whatever the filter.
	Assistants []string `json:"assistants"`
}

// Tally counts calls. Errors are those that ended in ToolError or NoAnswer.
type Tally struct {
	Calls  int `json:"calls"`
	Errors int `json:"errors"`
}

// ActivityPeriod is the calls that began in one stretch of time.
type ActivityPeriod struct {
	Start time.Time `json:"start"`
	Tally
}

// ServerActivity is one server's calls. Only those that it answered count towards its latency.
type ServerActivity struct {
	Server string `json:"server"`
	Tally
	Answered int     `json:"answered"`
	MedianMS float64 `json:"median_ms"`
	P95MS    float64 `json:"p95_ms"`
}

// Activity reports calls in the order in which they ended, in batches; the first may be
// empty. With Follow it goes on until the context ends or the daemon goes away.
func (c *Client) Activity(ctx context.Context, query ActivityQuery, batch func([]Activity)) error {
	var outcome error
	if query.Follow {
		outcome = ErrNotRunning
	}
	err := stream(ctx, c, http.MethodPost, "/activity", query, func(event ActivityEvent) {
		if event.Error != "" {
			outcome = errors.New(event.Error)
		} else {
			batch(event.Calls)
		}
	})
	return cmp.Or(err, outcome)
}

// ActivitySummary sums up calls over time, and by server.
func (c *Client) ActivitySummary(ctx context.Context, filter ActivityFilter) (ActivitySummary, error) {
	return fetch[ActivitySummary](ctx, c, http.MethodPost, "/activity/summary", filter)
}

// SetActivity saves what is recorded of calls in the registry.
func (c *Client) SetActivity(ctx context.Context, settings registry.Activity) error {
	return c.post(ctx, "/activity/settings", settings)
}
