package supervisor

import (
	"context"
	"fmt"
	"math"
	"time"

	"perch/registry"
)

const forever = time.Duration(math.MaxInt64)

// engage keeps the instance up until disengage. It fails if the instance has ended.
func (in *instance) engage() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.users++
	if in.link == nil {
		signal(in.wake)
	}
	return in.life.Err() == nil
}

func (in *instance) disengage() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.users--
	in.lastUse = time.Now()
	if in.users == 0 && !in.alwaysOn() {
		signal(in.wake)
	}
}

func (in *instance) alwaysOn() bool {
	settings := in.server.settings.Load()
	return settings.Start == registry.Always && settings.Scope != registry.PerClient
}

// owesListsLocked reports whether the instance must run once so that lists are known.
func (in *instance) owesListsLocked() bool {
	return in.client == nil && (in.offer.Load() == nil || in.server.settings.Load().Start == registry.Always)
}

// neededForLocked returns how much longer the instance is wanted, as things stand.
func (in *instance) neededForLocked() time.Duration {
	settings := in.server.settings.Load()
	switch {
	case !settings.Enabled:
		return 0
	case in.alwaysOn() || in.owesStart || in.users > 0:
		return forever
	case in.lastUse.IsZero() || in.client == nil && settings.Scope == registry.PerClient:
		return 0
	case settings.IdleTimeout == 0:
		return forever
	}
	left := settings.IdleTimeout - time.Since(in.lastUse)
	if left <= 0 && in.link != nil && in.link.tasks.anyOpen() {
		return settings.IdleTimeout
	}
	return left
}

// restingStateLocked is the state of an instance that has no link and no problem.
func (in *instance) restingStateLocked() State {
	switch {
	case !in.server.settings.Load().Enabled:
		return Disabled
	case in.neededForLocked() <= 0:
		return Idle
	}
	return Starting
}

func (in *instance) currentLink() *link {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.link
}

func (in *instance) hasFailed() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.problem != nil
}

// hurry brings the next retry forward, and returns the count of failures so far.
func (in *instance) hurry() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.urgent = true
	signal(in.wake)
	return in.failures
}

// awaitLink returns the link of an engaged instance. It waits through the quick
// retries, and gives a server that has failed for good one more attempt.
func (in *instance) awaitLink(ctx context.Context) (*link, error) {
	if link := in.currentLink(); link != nil && link.usable.Err() == nil {
		return link, nil
	}
	settings := in.server.settings.Load()
	patience, cancel := withLimit(ctx, "read_timeout", settings.ReadTimeout)
	defer cancel()
	failuresBefore := -1
	for {
		if err := in.server.available(); err != nil {
			return nil, err
		}
		in.mu.Lock()
		link, state, problem, failures, changed := in.link, in.state, in.problem, in.failures, in.changed
		in.mu.Unlock()
		switch {
		case link != nil && link.usable.Err() == nil:
			return link, nil
		case in.life.Err() != nil:
			return nil, &Problem{Code: "stopped", Cause: "this client's instance was stopped", NextStep: "Make the call again."}
		case problem != nil && (!settings.Retry || settings.ReadTimeout > 0 && problem.retryAfter > settings.ReadTimeout):
			return nil, problem
		case problem != nil && failuresBefore < 0:
			failuresBefore = in.hurry()
		case problem != nil && state != Retrying && failures > failuresBefore:
			return nil, problem
		}
		select {
		case <-changed:
		case <-patience.Done():
			return nil, in.notReady(ctx, problem, context.Cause(patience))
		}
	}
}

func (in *instance) notReady(ctx context.Context, problem *Problem, timeout error) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case problem != nil:
		return problem
	}
	return &Problem{Code: codeTimeout, Cause: fmt.Sprintf("it is still starting, and the call %v", timeout),
		NextStep: "Try again in a moment, or read " + in.server.command("logs") + "."}
}

// awaitAttempt waits while the instance is starting, and returns the problem that it met.
func (in *instance) awaitAttempt(ctx context.Context) error {
	for {
		in.mu.Lock()
		state, problem, changed := in.state, in.problem, in.changed
		in.mu.Unlock()
		if problem != nil {
			return problem
		}
		if state != Starting {
			return in.server.available()
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
