package gateway

import (
	"context"
	"sync"
	"time"

	"perch/transport"
)

const (
	// sessionIdle is how long an unused session stays in memory. Its id stays valid.
	sessionIdle = 30 * time.Minute
	maxSessions = 2000
)

// sessions are the HTTP sessions in memory, by the id that their client has.
type sessions struct {
	mu   sync.Mutex
	byID map[string]*resident
}

type resident struct {
	*session
	users   int // HTTP requests being served
	lastUse time.Time
	expiry  *time.Timer
}

// use returns a session, which stays in memory until release. If there is none
// it keeps the one that create returns, which may be nil.
func (s *sessions) use(id string, from origin, create func() *session) (found *session, release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.byID[id]
	if r == nil {
		created := create()
		if created == nil {
			return nil, nil
		}
		s.makeRoom()
		r = &resident{session: created, expiry: time.AfterFunc(sessionIdle, func() { s.expire(id) })}
		s.byID[id] = r
	}
	if r.origin != from {
		return nil, nil
	}
	r.users++
	return r.session, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.users, r.lastUse = r.users-1, time.Now()
	}
}

func (r *resident) idle() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.users == 0 && len(r.calls) == 0
}

func (s *sessions) makeRoom() {
	if s.byID == nil {
		s.byID = map[string]*resident{}
	}
	if len(s.byID) < maxSessions {
		return
	}
	oldest := ""
	for id, r := range s.byID {
		if (oldest == "" || r.lastUse.Before(s.byID[oldest].lastUse)) && r.idle() {
			oldest = id
		}
	}
	s.dropLocked(oldest)
}

func (s *sessions) expire(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r := s.byID[id]; {
	case r == nil:
	case !r.idle():
		r.expiry.Reset(sessionIdle)
	case time.Since(r.lastUse) < sessionIdle:
		r.expiry.Reset(sessionIdle - time.Since(r.lastUse))
	default:
		s.dropLocked(id)
	}
}

func (s *sessions) drop(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropLocked(id)
}

func (s *sessions) dropLocked(id string) {
	if r := s.byID[id]; r != nil {
		delete(s.byID, id)
		r.expiry.Stop()
		r.close()
	}
}

// newDurableSession returns a session of streamable HTTP.
func (g *Gateway) newDurableSession(from origin, nonce string) *session {
	s := g.newSession(g.life, from, nonce)
	s.durable, s.out.name = true, newStreamName(nil)
	return s
}

// revive brings back a session that has left memory, or that another daemon began.
func (g *Gateway) revive(id string, from origin) *session {
	nonce, record, valid := g.store.redeem(id, from)
	if !valid {
		return nil
	}
	s := g.newDurableSession(from, nonce)
	s.logLevel = record.LogLevel
	s.greet(*record.Greeting)
	s.announceEverything()
	// Finding a URI's server need not wait for any: the lists are in the cache.
	now, cancel := context.WithCancel(s.life)
	cancel()
	r := s.legacyRequest(&transport.Message{}, nil)
	for _, uri := range record.Subscriptions {
		if sub, refusal := g.subscribe(now, r, uri, r.client.Session.Notify); refusal == nil {
			s.setSubscription(uri, sub)
		}
	}
	return s
}
