// Package approval keeps calls waiting until a person has answered them.
package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"perch/app/control"
)

const (
	// Patience is just short of the minute after which most assistants give a call up, so that they hear why.
	Patience   = 55 * time.Second
	reportGap  = 5 * time.Second
	maxWaiting = 100
)

// The reasons for a denial are written for the model that reads them.
var (
	errDenied    = errors.New("the user said no. Do not try again unless they ask you to")
	errUnwatched = errors.New("it needs approval, and nobody is there to give it. Ask the user to open Perch or run `perch approvals`, then call again")
	errLate      = errors.New("nobody approved it in time. Ask the user to answer in Perch's window or in `perch approvals`, then call again")
	errCrowded   = errors.New("too many calls wait for approval. Call again when the user has answered them")
)

// Request is a call to be approved.
type Request struct {
	control.Approval // but for ID and Expires
	// Kind is the same for the calls that one "allow for an hour" covers.
	Kind     string
	Patience time.Duration
	// Waiting is called when the wait begins, and every few seconds.
	Waiting func()
}

type waiter struct {
	Request
	call   context.Context
	answer chan error
}

// Desk is where calls wait. Its zero value is ready, and safe for concurrent use.
type Desk struct {
	mu       sync.Mutex
	waiting  []*waiter
	watchers map[chan struct{}]bool
	allowed  map[string]time.Time // until when, by kind
}

// Ask returns nil if the call may go ahead, or else why not.
func (d *Desk) Ask(ctx context.Context, request Request) error {
	request.ID, request.Expires = rand.Text(), time.Now().Add(request.Patience)
	w := &waiter{request, ctx, make(chan error, 1)}
	d.admit(w)
	late, tick := time.After(request.Patience), time.Tick(reportGap)
	for len(w.answer) == 0 {
		request.Waiting()
		select {
		case err := <-w.answer:
			return err
		case <-ctx.Done():
			d.withdraw(w, context.Cause(ctx))
		case <-late:
			d.withdraw(w, errLate)
		case <-tick:
		}
	}
	return <-w.answer
}

// now has no monotonic reading, since that clock may stop while the computer sleeps.
func now() time.Time { return time.Now().Round(0) }

func (d *Desk) admit(w *waiter) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case now().Before(d.allowed[w.Kind]):
		w.answer <- nil
	case len(d.watchers) == 0:
		w.answer <- errUnwatched
	case len(d.waiting) >= maxWaiting:
		w.answer <- errCrowded
	default:
		d.waiting = append(d.waiting, w)
		d.announce()
	}
}

func (d *Desk) withdraw(w *waiter, why error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.settle(why, func(other *waiter) bool { return other == w })
}

// settle gives the matching calls their answer.
func (d *Desk) settle(answer error, matches func(*waiter) bool) {
	d.waiting = slices.DeleteFunc(d.waiting, func(w *waiter) bool {
		if !matches(w) {
			return false
		}
		if w.call.Err() != nil {
			w.answer <- context.Cause(w.call)
		} else {
			w.answer <- answer
		}
		return true
	})
	d.announce()
}

func (d *Desk) announce() {
	for watcher := range d.watchers {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}

// Decide answers a waiting call.
func (d *Desk) Decide(decision control.Decision) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	named := func(w *waiter) bool { return w.ID == decision.ID && w.call.Err() == nil && now().Before(w.Expires) }
	i := slices.IndexFunc(d.waiting, named)
	if i < 0 {
		return errors.New("that call no longer waits: it was answered or cancelled, or its time ran out")
	}
	switch kind := d.waiting[i].Kind; decision.Verdict {
	case control.AllowOnce:
		d.settle(nil, named)
	case control.Deny:
		d.settle(errDenied, named)
	case control.AllowHour:
		if d.allowed == nil {
			d.allowed = map[string]time.Time{}
		}
		maps.DeleteFunc(d.allowed, func(_ string, until time.Time) bool { return now().After(until) })
		d.allowed[kind] = now().Add(time.Hour)
		d.settle(nil, func(w *waiter) bool { return w.Kind == kind })
	default:
		return fmt.Errorf("the verdict must be once, hour or deny, not %.20q", decision.Verdict)
	}
	return nil
}

// Watch shows the waiting calls, now and after every change, until the context
// ends or show fails. When the last watcher leaves, they are denied.
func (d *Desk) Watch(ctx context.Context, show func([]control.Approval) error) error {
	changed := make(chan struct{}, 1)
	d.mu.Lock()
	if d.watchers == nil {
		d.watchers = map[chan struct{}]bool{}
	}
	d.watchers[changed] = true
	d.mu.Unlock()
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if delete(d.watchers, changed); len(d.watchers) == 0 {
			d.settle(errUnwatched, func(*waiter) bool { return true })
		}
	}()
	for {
		if err := show(d.list()); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

func (d *Desk) list() []control.Approval {
	d.mu.Lock()
	defer d.mu.Unlock()
	approvals := make([]control.Approval, len(d.waiting))
	for i, w := range d.waiting {
		approvals[i] = w.Approval
	}
	return approvals
}
