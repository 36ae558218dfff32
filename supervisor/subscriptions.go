package supervisor

import (
	"context"
	"strings"
	"sync"

	"perch/transport"
)

// Subscription is one client's interest in one resource. It lasts through
// reconnects, and keeps an on-demand server up.
type Subscription struct {
	instance *instance
	uri      string
	notify   func(*transport.Message)
	once     sync.Once
}

// Subscribe has notify called, which must not block, when a resource is
// updated. It does not wait for the server; Confirm does.
func (s *Server) Subscribe(client Client, uri string, notify func(*transport.Message)) (*Subscription, error) {
	in, err := s.engage(client)
	if err != nil {
		return nil, err
	}
	sub := &Subscription{instance: in, uri: uri, notify: notify}
	in.watchers.add(sub)
	return sub, nil
}

// Confirm waits for the server's word: a response that may be a refusal.
func (s *Subscription) Confirm(ctx context.Context) (*transport.Message, error) {
	link, err := s.instance.awaitLink(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withLimit(ctx, "read_timeout", link.config.ReadTimeout)
	defer cancel()
	w := link.watch(s.uri)
	select {
	case <-w.confirmed:
		err = w.err
	case <-link.life.Done():
		err = context.Cause(link.life)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, s.instance.callProblem(link, err)
	}
	return w.answer, nil
}

// Cancel ends the subscription. The server is told when the last one to a resource ends.
func (s *Subscription) Cancel() {
	s.once.Do(func() {
		s.instance.watchers.remove(s)
		s.instance.disengage()
	})
}

// watchers counts an instance's subscriptions, and keeps its link subscribed to each resource once.
type watchers struct {
	mu    sync.Mutex
	link  *link
	byURI map[string]map[*Subscription]bool
}

func (w *watchers) attach(link *link) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.link = link; link != nil {
		for uri := range w.byURI {
			link.watch(uri)
		}
	}
}

func (w *watchers) add(sub *Subscription) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byURI == nil {
		w.byURI = map[string]map[*Subscription]bool{}
	}
	if w.byURI[sub.uri] == nil {
		w.byURI[sub.uri] = map[*Subscription]bool{}
	}
	w.byURI[sub.uri][sub] = true
	if w.link != nil {
		w.link.watch(sub.uri)
	}
}

func (w *watchers) remove(sub *Subscription) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.byURI[sub.uri], sub); len(w.byURI[sub.uri]) > 0 {
		return
	}
	delete(w.byURI, sub.uri)
	if w.link != nil {
		w.link.unwatch(sub.uri)
	}
}

// deliver passes an update to those who subscribed to the resource, or to one that it is part of.
func (w *watchers) deliver(m *transport.Message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	updated := m.Params.Text("uri")
	for uri, subs := range w.byURI {
		rest, within := strings.CutPrefix(updated, uri)
		if within && (rest == "" || strings.HasSuffix(uri, "/") || strings.ContainsAny(rest[:1], "/#?")) {
			for sub := range subs {
				sub.notify(m)
			}
		}
	}
}

// watch is a link's subscription to one resource.
type watch struct {
	ctx       context.Context
	end       context.CancelFunc
	confirmed chan struct{} // closed once answer or err is set
	answer    *transport.Message
	err       error
	gone      chan struct{}
}

func (l *link) watch(uri string) *watch {
	l.mu.Lock()
	defer l.mu.Unlock()
	previous := l.watches[uri]
	if previous != nil && previous.ctx.Err() == nil {
		return previous
	}
	w := &watch{confirmed: make(chan struct{}), gone: make(chan struct{})}
	w.ctx, w.end = context.WithCancel(l.life)
	l.watches[uri] = w
	l.work.Go(func() {
		if previous != nil {
			<-previous.gone // its unsubscribe must not overtake our subscribe
		}
		l.keepWatch(w, uri)
		w.end()
		close(w.gone)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.watches[uri] == w {
			delete(l.watches, uri)
		}
	})
	return w
}

func (l *link) unwatch(uri string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w := l.watches[uri]; w != nil {
		w.end()
	}
}

func (l *link) keepWatch(w *watch, uri string) {
	var once sync.Once
	confirm := func(answer *transport.Message, err error) {
		once.Do(func() {
			w.answer, w.err = answer, err
			close(w.confirmed)
		})
	}
	if l.modern {
		l.listenForUpdates(w.ctx, uri, confirm)
		return
	}
	params := transport.Object{}.WithText("uri", uri)
	answer, err := l.request(l.life, "resources/subscribe", params)
	switch confirm(answer, err); {
	case err != nil:
		// Nobody waits for the word on a renewal, so its failure must be on record.
		l.instance.server.note("subscribing to %.200q failed: %v", uri, err)
	case answer.Error != nil:
		l.instance.server.note("subscribing to %.200q failed: %v", uri, refusal("resources/subscribe", answer))
	default:
		<-w.ctx.Done()
		_, _ = l.request(l.life, "resources/unsubscribe", params) // updates that still come reach nobody
	}
}
