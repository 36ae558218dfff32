package ui

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"perch/app/control"
)

const (
	reconnectDelay = 500 * time.Millisecond
	actionTimeout  = time.Minute
)

// daemon is the part of control.Client that the app uses.
type daemon interface {
	Watch(ctx context.Context, changed func(control.Status)) error
	SetEnabled(ctx context.Context, server string, enabled bool) error
	Restart(ctx context.Context, server string) error
	Stop(ctx context.Context) error
}

// link is how the app stands with the daemon.
type link int

const (
	connecting link = iota
	connected
	down
)

// view is all that a screen needs to draw itself.
type view struct {
	link    link
	status  control.Status // empty unless connected
	failure string         // why the person's last action failed
}

// session keeps the view up to date, and does all I/O off the UI thread. Its
// view belongs to that thread.
type session struct {
	ctx    context.Context
	daemon daemon
	host   Host
	onUI   func(func()) // the one way onto the UI thread

	view view
	show func(view)
}

func newSession(ctx context.Context, daemon daemon, host Host) *session {
	return &session{ctx: ctx, daemon: daemon, host: host, onUI: fyne.Do}
}

// begin starts the daemon if none runs, and from then on shows every change.
func (s *session) begin(show func(view)) {
	s.show = show
	s.startDaemon()
	go s.follow()
}

func (s *session) update(change func(*view)) {
	if s.ctx.Err() != nil {
		return
	}
	s.onUI(func() {
		change(&s.view)
		s.show(s.view)
	})
}

// follow watches whichever daemon runs. It starts none: the last may have been
// stopped on purpose.
func (s *session) follow() {
	for {
		reached := false
		_ = s.daemon.Watch(s.ctx, func(status control.Status) {
			reached = true
			s.update(func(v *view) {
				if v.link != connected {
					v.failure = ""
				}
				v.link, v.status = connected, status
			})
		})
		if reached {
			s.update(func(v *view) { *v = view{link: down} })
		}
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(reconnectDelay):
		}
	}
}

// act does work in the background, and then calls done, which may be nil, on
// the UI thread. If the work fails, the view says "Could not <what>" and why.
func (s *session) act(what string, work func(context.Context) error, done func(error)) {
	go func() {
		ctx, cancel := context.WithTimeout(s.ctx, actionTimeout)
		defer cancel()
		err := work(ctx)
		s.update(func(v *view) {
			v.failure = ""
			if err != nil {
				v.failure = "Could not " + what + "\n" + err.Error()
			}
			if done != nil {
				done(err)
			}
		})
	}()
}

func (s *session) startDaemon() {
	if s.view.link == down {
		s.view = view{link: connecting}
		s.show(s.view)
	}
	s.act("start Perch", s.host.StartDaemon, func(err error) {
		if err != nil && s.view.link == connecting {
			s.view.link = down
		}
	})
}

func (s *session) setEnabled(server string, enabled bool) {
	what := "turn off " + server
	if enabled {
		what = "turn on " + server
	}
	s.act(what, func(ctx context.Context) error { return s.daemon.SetEnabled(ctx, server, enabled) }, nil)
}

func (s *session) restart(server string) {
	s.act("restart "+server, func(ctx context.Context) error { return s.daemon.Restart(ctx, server) }, nil)
}
