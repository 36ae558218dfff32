package control

import (
	"context"
	"net/http"
	"time"
)

// Approval is a call that waits for a person.
type Approval struct {
	ID        string `json:"id"`
	Assistant string `json:"assistant"`
	Server    string `json:"server"`
	Tool      string `json:"tool"`
	// Arguments is indented JSON, with invisible characters spelled out and secrets hidden.
	Arguments string    `json:"arguments"`
	Expires   time.Time `json:"expires"`
}

// Verdict is a person's answer to an Approval.
type Verdict string

// The verdicts.
const (
	AllowOnce Verdict = "once"
	AllowHour Verdict = "hour" // this assistant's calls of this tool
	Deny      Verdict = "deny"
)

// Decision answers one Approval.
type Decision struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
}

// WatchApprovals reports the waiting calls, oldest first, now and after every
// change. While nobody watches, calls that need approval are denied. It always returns an error.
func (c *Client) WatchApprovals(ctx context.Context, changed func([]Approval)) error {
	if err := stream(ctx, c, http.MethodGet, "/approvals", nil, changed); err != nil {
		return err
	}
	return ErrNotRunning
}

// Decide answers a waiting call. It fails if the call no longer waits.
func (c *Client) Decide(ctx context.Context, decision Decision) error {
	return c.post(ctx, "/approvals", decision)
}
