package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"perch/transport"
)

// Caller is the way back to whoever made a call.
type Caller interface {
	// Notify passes a notification on. It must not block.
	Notify(*transport.Message)
	// Ask passes a server's request on and returns the response, with any id.
	// The call's read timeout stands still meanwhile, so it must bound its own wait.
	Ask(context.Context, *transport.Message) *transport.Message
}

// Client is who makes calls.
type Client struct {
	// ID decides which instance serves the client under scope = "client".
	ID string
	// Session reaches the client outside any call. Without one, two calls are
	// never taken to have the same sender.
	Session Caller
	// Dir is where the client's own instances start, if their entry has no cwd.
	Dir                string
	Info, Capabilities json.RawMessage
}

// Call is one request for a server, in the form of either era.
type Call struct {
	Request *transport.Message
	Client  Client
	Caller  Caller
	// LogLevel is the least level of log messages that the caller wants, or "".
	LogLevel string
}

// Call sends a request and returns the server's response, under the request's
// id. It waits for a server that is starting, and starts one that is idle or
// between retries. The error is a *Problem, unless the context ended.
func (s *Server) Call(ctx context.Context, call *Call) (*transport.Message, error) {
	in, err := s.engage(call.Client)
	if err != nil {
		return nil, err
	}
	defer in.disengage()

	const maxSends = 3
	for sends := 1; ; sends++ {
		link, err := in.awaitLink(ctx)
		if err != nil {
			return nil, err
		}
		answer, err := link.call(ctx, call)
		if ctx.Err() != nil && answer == nil {
			return nil, context.Cause(ctx)
		}
		if errors.Is(err, errRetired) {
			sends--
			continue
		}
		if sends < maxSends && link.mendAfter(ctx, answer, err) {
			continue
		}
		if err == nil && answer.ErrorCode() == transport.CodeHeaderMismatch {
			err = refusal(call.Request.Method, answer) // the headers are Perch's, so the caller cannot mend them
		}
		if err != nil {
			return nil, in.callProblem(link, err)
		}
		return answer.WithID(call.Request.ID), nil
	}
}

// mendAfter deals with the outcome of a call, and reports whether to send it
// again: only ever if it is certain that the call did not run.
func (l *link) mendAfter(ctx context.Context, answer *transport.Message, err error) bool {
	if err == nil {
		if answer.ErrorCode() != transport.CodeHeaderMismatch {
			return false
		}
		l.refresh(Tools, false) // the tool's x-mcp-header annotations may have changed
		l.awaitList(ctx, Tools)
		return true
	}
	status, refused := errors.AsType[*transport.StatusError](err)
	timeout, timedOut := errors.AsType[*transport.TimeoutError](err)
	switch {
	case refused && status.Status == http.StatusUnauthorized, needsLogin(err):
		l.retire(err)
	case refused && status.Status == http.StatusTooManyRequests:
		patience := l.config.ReadTimeout
		return status.RetryAfter > 0 && (patience == 0 || status.RetryAfter < patience) && pause(ctx, status.RetryAfter)
	case errors.Is(err, transport.ErrNotSent) && (!timedOut || timeout.Key == "connect_timeout"):
		l.retire(err)
		return true
	default:
		l.doubt()
	}
	return false
}

// needsLogin reports whether the transport's Authorizer says that only a sign-in will help.
func needsLogin(err error) bool {
	var explained interface {
		Problem() (code, nextStep string, lasting bool)
	}
	if !errors.As(err, &explained) {
		return false
	}
	code, _, _ := explained.Problem()
	return code == codeUnauthorized
}

// callProblem explains a call that got no answer.
func (in *instance) callProblem(l *link, err error) *Problem {
	if errors.Is(err, transport.ErrStopped) {
		return &Problem{Code: "stopped", Cause: "it was stopped while the call was running",
			NextStep: "Check whether the call took effect before you make it again."}
	}
	return in.server.diagnose(err, l.config, false)
}

// Notify passes a client's notification to the instance that serves it, if that is running.
func (s *Server) Notify(ctx context.Context, client string, m *transport.Message) {
	in := s.instanceOf(client)
	if in == nil && m.Method != "notifications/roots/list_changed" {
		in = s.shared
	}
	if in == nil {
		return
	}
	if link := in.currentLink(); link != nil && (!link.modern || m.Method != "notifications/roots/list_changed") {
		_, _ = link.transport.Send(ctx, link.inEra(m, nil, nil)) // nobody waits for a notification
	}
}

// pause waits, and reports false if the context ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// withLimit is context.WithTimeout for one of the registry's timeouts.
func withLimit(ctx context.Context, key string, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, &transport.TimeoutError{Key: key, Limit: limit})
}

// signal wakes whoever waits on a channel of capacity one, now or next time.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
