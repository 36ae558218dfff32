package control

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Secrets describes the secret store. It never has a value.
type Secrets struct {
	Store  string   `json:"store"`          // "keychain" or "file"
	Path   string   `json:"path,omitempty"` // of the file
	Locked bool     `json:"locked"`
	Names  []string `json:"names"`
}

// Secret sets one secret or, with Remove, deletes it.
type Secret struct {
	Name   string `json:"name"`
	Value  string `json:"value,omitempty"`
	Remove bool   `json:"remove,omitempty"`
}

// Secrets says which store is in use, and what it holds.
func (c *Client) Secrets(ctx context.Context) (Secrets, error) {
	return fetch[Secrets](ctx, c, http.MethodGet, "/secrets", nil)
}

// SetSecret stores a secret, and restarts the servers that use it.
func (c *Client) SetSecret(ctx context.Context, secret Secret) error {
	return c.post(ctx, "/secrets", secret)
}

// LoginEvent is one step of a sign-in. Exactly one field is set.
type LoginEvent struct {
	URL  string `json:"url,omitempty"` // for the person to open
	Done bool   `json:"done,omitempty"`
	// Failure has Code "needs_client" where the server offers no registration.
	Failure *Refusal `json:"failure,omitempty"`
}

// Login signs in to a server. It hands open the http or https address that the person
// must visit, and returns when they have. The daemon itself opens no browser.
func (c *Client) Login(ctx context.Context, server string, open func(url string)) error {
	outcome := ErrNotRunning
	err := stream(ctx, c, http.MethodPost, serverPath("/login", server), nil, func(event LoginEvent) {
		switch {
		case event.URL != "":
			open(event.URL)
		case event.Failure != nil:
			outcome = event.Failure
		case event.Done:
			outcome = nil
		}
	})
	if err != nil {
		return err
	}
	return outcome
}

// Logout forgets a server's tokens.
func (c *Client) Logout(ctx context.Context, server string) error {
	return c.post(ctx, serverPath("/logout", server), nil)
}

// ToolChange is a tool that is new, or differs from the definition last accepted.
type ToolChange struct {
	Tool string `json:"tool"`
	New  bool   `json:"new"`
	Held bool   `json:"held"` // withheld from lists and calls until it is accepted
	// Digest identifies the definition shown, so that nothing else is accepted in its place.
	Digest string     `json:"digest"`
	Diff   []DiffLine `json:"diff"`
}

// DiffLine is a line of a definition, with invisible characters spelled out.
type DiffLine struct {
	Mark string `json:"mark"` // "+", "-" or " "
	Text string `json:"text"`
}

// Review lists a server's changed tools.
func (c *Client) Review(ctx context.Context, server string) ([]ToolChange, error) {
	return fetch[[]ToolChange](ctx, c, http.MethodGet, serverPath("/review", server), nil)
}

// Accept accepts the changes with these digests.
func (c *Client) Accept(ctx context.Context, server string, digests []string) error {
	return c.post(ctx, serverPath("/review", server), digests)
}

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
