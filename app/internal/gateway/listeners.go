package gateway

import (
	"sync"
	"time"

	"perch/supervisor"
	"perch/transport"
)

// announceDelay gathers the changes of one reload or storm into one notification.
const announceDelay = 25 * time.Millisecond

// listChanges are shared, so that an outbox can see that it holds one already.
var listChanges = func() map[string]*transport.Message {
	changes := map[string]*transport.Message{}
	for _, list := range supervisor.Lists() {
		changes[list.Capability()] = &transport.Message{Method: list.Notification()}
	}
	return changes
}()

// listener is a client that can be told of what belongs to no call.
type listener struct {
	route  route
	client string
	notify func(*transport.Message) // must not block
}

type listeners struct {
	mu      sync.Mutex
	all     map[*listener]bool
	changes map[*transport.Message]map[change]bool // not yet announced, by their notification
}

type change struct{ server, client string }

func (l *listeners) add(one *listener) (remove func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all == nil {
		l.all = map[*listener]bool{}
	}
	l.all[one] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.all, one)
	}
}

// ListChanged is for supervisor.Options.
func (g *Gateway) ListChanged(server, client string, list supervisor.List) {
	g.generation.Add(1)
	l := &g.listeners
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.all) == 0 {
		return
	}
	if l.changes == nil {
		l.changes = map[*transport.Message]map[change]bool{}
		time.AfterFunc(announceDelay, l.announce)
	}
	notification := listChanges[list.Capability()]
	if l.changes[notification] == nil {
		l.changes[notification] = map[change]bool{}
	}
	l.changes[notification][change{server, client}] = true
}

func (l *listeners) announce() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for notification, changes := range l.changes {
		for one := range l.all {
			if one.seesAny(changes) {
				one.notify(notification)
			}
		}
	}
	l.changes = nil
}

func (one *listener) seesAny(changes map[change]bool) bool {
	if server := one.route.server; server != "" {
		return one.route.includes(server) && (changes[change{server, ""}] || changes[change{server, one.client}])
	}
	for c := range changes {
		if one.route.includes(c.server) && (c.client == "" || c.client == one.client) {
			return true
		}
	}
	return false
}

// announceTo tells the clients whose profile has changed that any list may have.
func (l *listeners) announceTo(changed map[*selection]bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for one := range l.all {
		if changed[one.route.named] || changed[one.route.bound] {
			for _, notification := range listChanges {
				one.notify(notification)
			}
		}
	}
}

// Announced is for supervisor.Options. Only a server's own route carries its extensions.
func (g *Gateway) Announced(server string, m *transport.Message) {
	g.listeners.mu.Lock()
	defer g.listeners.mu.Unlock()
	for one := range g.listeners.all {
		if !one.route.merged() && one.route.includes(server) {
			one.notify(m)
		}
	}
}
