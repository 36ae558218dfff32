package supervisor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"perch/transport"
)

// How long calls in flight may take to finish.
const (
	reloadGrace   = 30 * time.Second
	shutdownGrace = 2 * time.Second
)

// instance is the state machine of one copy of a server. Only its run
// goroutine connects and disconnects, so there are never two links at once.
type instance struct {
	server   *Server
	client   *Client   // nil if shared
	previous *instance // the client's last one, which may still be stopping
	life     context.Context
	end      context.CancelFunc
	done     chan struct{}
	wake     chan struct{}
	offer    atomic.Pointer[Offer]
	watchers watchers
	// takesTurns outlasts a link, so that a restart does not cost another refusal.
	takesTurns atomic.Bool

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced when the fields below change
	state     State
	problem   *Problem
	link      *link
	restarts  int
	wasUp     bool // it ran, and did not stop for being idle
	failures  int  // attempts and links that ended badly, ever
	users     int  // calls and subscriptions
	lastUse   time.Time
	urgent    bool // somebody wants an attempt now
	owesStart bool // it must start once, whether or not it is used
	endEpoch  context.CancelFunc
}

func newInstance(server *Server, client *Client) *instance {
	in := &instance{
		server: server, client: client, state: Starting, endEpoch: func() {},
		done: make(chan struct{}), wake: make(chan struct{}, 1), changed: make(chan struct{}),
	}
	in.life, in.end = context.WithCancel(server.life)
	return in
}

func (in *instance) start() {
	in.mu.Lock()
	in.owesStart = in.owesListsLocked()
	in.state = in.restingStateLocked()
	in.mu.Unlock()
	in.server.running.Go(in.run)
}

func (in *instance) run() {
	for _, old := range in.server.before {
		<-old.gone
	}
	if in.previous != nil {
		<-in.previous.done
		in.previous = nil
	}
	// An epoch lasts from one deliberate restart to the next.
	for in.life.Err() == nil {
		in.mu.Lock()
		epoch, endEpoch := context.WithCancel(in.life)
		in.endEpoch = endEpoch
		in.mu.Unlock()
		in.keepAlive(epoch)
	}
	in.change(func() { in.state, in.link = Disabled, nil })
	close(in.done)
	if in.client != nil {
		in.server.forget(in)
	}
}

func (in *instance) keepAlive(epoch context.Context) {
	var retries schedule
	for in.awaitNeed(epoch) {
		var ran time.Duration
		link, problem := in.connect(epoch)
		if problem == nil {
			err := in.hold(epoch, link)
			ran = time.Since(link.since)
			if err == nil || ran >= stableRun {
				retries = schedule{} // earlier failures are forgiven, however this run ended
			}
			if err == nil || retries.renew(err, ran) {
				continue
			}
			problem = in.server.diagnose(err, link.config, false)
		}
		if epoch.Err() != nil {
			return
		}
		state := retries.fail(in.server.settings.Load(), problem, ran)
		in.server.note("%s: %s", state, problem.Cause)
		in.changeIn(epoch, func() { in.state, in.problem, in.urgent = state, problem, false; in.failures++ })
		in.awaitRetry(epoch, &retries)
	}
}

// awaitNeed returns true when the instance should connect, or false at the end of the epoch.
func (in *instance) awaitNeed(epoch context.Context) bool {
	for epoch.Err() == nil {
		needed := false
		in.changeIn(epoch, func() {
			state := in.restingStateLocked()
			needed = state == Starting
			// A retry stays what it was, so that a lasting failure does not flicker.
			if !needed || in.problem == nil {
				in.state, in.problem = state, nil
			}
			if !needed && in.client != nil {
				in.end()
			}
		})
		if needed {
			return true
		}
		select {
		case <-in.wake:
		case <-epoch.Done():
		}
	}
	return false
}

// hold serves calls over a link. It returns nil if it ended the link on purpose.
func (in *instance) hold(epoch context.Context, link *link) error {
	in.changeIn(epoch, func() {
		in.state, in.problem, in.link, in.owesStart = Running, nil, link, false
		if in.wasUp {
			in.restarts++
		}
		in.wasUp = true
	})
	in.watchers.attach(link)
	in.saveCache()

	var err error
	for err == nil && epoch.Err() == nil {
		in.mu.Lock()
		left := in.neededForLocked()
		if left <= 0 {
			in.link, in.wasUp = nil, false // under the same lock, so that no call slips in
		}
		in.mu.Unlock()
		if left <= 0 {
			in.server.note("stopping, since it is idle")
			break
		}
		select {
		case <-time.After(left):
		case <-in.wake:
		case <-epoch.Done():
		case <-link.usable.Done():
			err = context.Cause(link.usable)
		}
	}
	in.changeIn(epoch, func() {
		if in.link, in.state = nil, Starting; err == nil {
			in.state = Idle
		}
	})
	in.watchers.attach(nil)
	in.disconnect(link)
	return err
}

// disconnect lets calls in flight finish. A child must be gone before the next
// starts; a network link can wind down beside its successor.
func (in *instance) disconnect(link *link) {
	link.retire(errRetired)
	windDown := func() {
		grace, cancel := context.WithTimeout(link.life, reloadGrace)
		defer cancel()
		defer context.AfterFunc(in.server.supervisor.life, func() {
			pause(grace, shutdownGrace)
			cancel()
		})()
		link.flights.drain(grace)
		link.stop()
	}
	if link.config.Type == transport.Stdio {
		windDown()
	} else {
		in.server.running.Go(windDown)
	}
}

// awaitRetry returns when the next attempt is due, is wanted early, or is no longer wanted.
func (in *instance) awaitRetry(epoch context.Context, retries *schedule) {
	for epoch.Err() == nil {
		in.mu.Lock()
		needed, due := in.neededForLocked(), retries.due
		if in.urgent {
			due = retries.earliest
		}
		in.mu.Unlock()
		wait := needed
		if !due.IsZero() {
			wait = min(wait, time.Until(due))
		}
		if wait <= 0 {
			return
		}
		select {
		case <-time.After(wait):
		case <-in.wake:
		case <-epoch.Done():
		}
	}
}

// restart ends the epoch. With force, the instance starts even if nobody uses it.
func (in *instance) restart(force bool) {
	in.change(func() {
		in.endEpoch()
		in.owesStart = force || in.owesListsLocked()
		in.link, in.problem = nil, nil
		in.state = in.restingStateLocked()
	})
}

func (in *instance) settingsChanged() {
	signal(in.wake)
	if link := in.currentLink(); link != nil {
		link.doubt() // which also reads the heartbeat's settings again
	}
}

// change applies an update and tells those who wait for one.
func (in *instance) change(update func()) {
	in.mu.Lock()
	update()
	close(in.changed)
	in.changed = make(chan struct{})
	in.mu.Unlock()
	in.server.supervisor.options.StatusChanged()
}

// changeIn is change, unless a restart has come first.
func (in *instance) changeIn(epoch context.Context, update func()) {
	in.change(func() {
		if epoch.Err() == nil {
			update()
		}
	})
}
