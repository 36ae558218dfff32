package supervisor

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"perch/registry"
	"perch/transport"
)

// How long a heartbeat waits for its answer: its interval, within these bounds.
const minBeatPatience, maxBeatPatience = time.Second, 15 * time.Second

// heartbeatError says that a link went silent.
type heartbeatError struct{ waited time.Duration }

func (e *heartbeatError) Error() string {
	return fmt.Sprintf("it did not answer a heartbeat within %v", e.waited)
}

// doubt asks for a heartbeat now.
func (l *link) doubt() { signal(l.doubts) }

func (l *link) noteAnswer() { l.answered.Store(new(time.Now())) }

// beat checks the link until it is found dead or is retired.
func (l *link) beat() {
	var silentSince time.Time
	for {
		var due <-chan time.Time
		if interval := l.beatInterval(); interval > 0 {
			due = time.After(interval)
		}
		select {
		case <-due:
		case <-l.doubts:
		case <-l.usable.Done():
			return
		}
		interval := l.beatInterval()
		if interval == 0 {
			continue
		}
		began := time.Now()
		err := l.ping(min(max(interval, minBeatPatience), maxBeatPatience))
		if err == nil {
			silentSince = time.Time{}
			l.heartbeat.Store(int64(time.Since(began)))
			continue
		}
		_, silent := errors.AsType[*heartbeatError](err)
		if last := l.answered.Load(); last != nil && last.After(silentSince) {
			silentSince = time.Time{} // any answer ends a silence
			if silent && last.After(began) {
				continue
			}
		}
		if silentSince.IsZero() {
			silentSince = began
		}
		// A server that is busy with a call may be slow to answer. Only calls from
		// before the silence excuse it, or steady traffic would hide a dead link.
		if !silent || !l.flights.busySince(silentSince) {
			l.retire(err)
			if silent {
				l.end(err) // nothing in flight will be answered
			}
			return
		}
	}
}

// beatInterval is 0 for a link that has no heartbeat. It follows edits, which need no restart.
func (l *link) beatInterval() time.Duration {
	settings := l.instance.server.settings.Load()
	wanted := l.config.Type != transport.Stdio
	if settings.Heartbeat != nil {
		wanted = *settings.Heartbeat
	}
	if !wanted {
		return 0
	}
	return settings.HeartbeatInterval
}

// ping returns nil if the server gave any answer of its own, even an error.
func (l *link) ping(patience time.Duration) error {
	ctx, cancel := context.WithTimeout(l.usable, patience)
	defer cancel()
	method := "ping"
	if l.modern {
		method = "server/discover"
	}
	answer, err := l.request(ctx, method, nil)
	_, timedOut := errors.AsType[*transport.TimeoutError](err)
	status, refused := errors.AsType[*transport.StatusError](err)
	switch {
	case err == nil && answer.ErrorCode() == transport.CodeUnsupportedRevision:
		return refusal(method, answer) // it has been replaced by a server of another revision
	case l.modern && l.instance.server.settings.Load().Protocol == registry.Auto &&
		(isUnrecognised(err) || err == nil && answer.Error != nil && answer.ErrorCode() != transport.CodeInternalError):
		return &protocolError{reason: "it no longer answers server/discover"} // a legacy server has taken its place
	case timedOut || errors.Is(err, context.DeadlineExceeded):
		return &heartbeatError{patience}
	case refused && status.Status == http.StatusTooManyRequests:
		pause(l.usable, status.RetryAfter)
		return nil
	case refused && status.Status != http.StatusUnauthorized && status.Status < http.StatusBadGateway:
		return nil // from 502 up it is a proxy's word that the server is gone
	}
	return err
}

const (
	wakeCheck  = 5 * time.Second
	wakeGap    = 10 * time.Second
	wakeSpread = 3 * time.Second
)

// watchForWaking runs only while there are network links, which sleep breaks.
func (s *Supervisor) watchForWaking(wanted bool) {
	switch {
	case wanted && s.stopWatch == nil:
		ctx, stop := context.WithCancel(s.life)
		s.stopWatch = stop
		s.running.Go(func() {
			// Round(0) leaves the wall clock, which unlike the monotonic one runs on in sleep.
			onWaking(ctx, func() time.Time { return time.Now().Round(0) }, s.checkLinks)
		})
	case !wanted && s.stopWatch != nil:
		s.stopWatch()
		s.stopWatch = nil
	}
}

func onWaking(ctx context.Context, now func() time.Time, woke func()) {
	for last := now(); pause(ctx, wakeCheck); last = now() {
		if now().Sub(last) > wakeCheck+wakeGap {
			woke()
		}
	}
}

// checkLinks tests every network link, spread out so that they do not all reconnect at once.
func (s *Supervisor) checkLinks() {
	for _, server := range s.Servers() {
		if server.settings.Load().Type == transport.Stdio {
			continue
		}
		for _, in := range server.instances() {
			time.AfterFunc(rand.N(wakeSpread), func() {
				if link := in.currentLink(); link != nil {
					link.doubt()
				} else {
					in.hurry()
				}
			})
		}
	}
}
