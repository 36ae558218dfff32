package supervisor

import (
	"context"
	"encoding/json"
	"time"

	"perch/transport"
)

// listen is an open subscriptions/listen request to a modern server.
type listen struct {
	end          context.CancelFunc
	acknowledged func(granted transport.Object)
}

// listenForChanges subscribes to the lists whose changes the server announces.
// It waits briefly for that, so that no change falls between it and the first read.
func (l *link) listenForChanges(ctx context.Context) {
	var filter transport.Object
	for _, list := range Lists() {
		if l.offered.Capability(list.Capability()).Flag("listChanged") {
			filter = filter.With(list.Capability()+"ListChanged", json.RawMessage("true"))
		}
	}
	if filter == nil {
		return
	}
	opened, markOpened := context.WithCancel(ctx)
	l.work.Go(func() {
		defer markOpened()
		refused := l.keepListening(l.life, filter, func(transport.Object) {
			for _, list := range Lists() {
				l.refresh(list, false) // for what was missed while the stream was down
			}
			markOpened()
		})
		if refused != nil {
			l.instance.server.note("%v", refusal("subscriptions/listen", refused))
		}
	})
	pause(opened, listPatience)
}

// listenForUpdates does for a modern server what resources/subscribe does for a legacy one.
func (l *link) listenForUpdates(ctx context.Context, uri string, confirm func(*transport.Message, error)) {
	const key = "resourceSubscriptions"
	filter := transport.Object{}.With(key, transport.JoinArray([]json.RawMessage{transport.Quote(uri)}))
	refused := l.keepListening(ctx, filter, func(granted transport.Object) {
		if len(transport.ParseArray(granted.Get(key))) == 0 {
			confirm(new(transport.Message).Refuse(transport.CodeMethodNotFound, "the server does not report changes to this resource"), nil)
		}
		confirm(&transport.Message{Result: transport.Object{}}, nil)
	})
	confirm(refused, context.Cause(ctx))
}

// keepListening opens a listen again whenever it ends. It returns the server's
// refusal, or nil at the end of the context.
func (l *link) keepListening(ctx context.Context, filter transport.Object, acknowledged func(transport.Object)) *transport.Message {
	const firstDelay, maxDelay = 250 * time.Millisecond, 30 * time.Second
	request := &transport.Message{Method: "subscriptions/listen", Params: transport.Object{}.With("notifications", filter.JSON())}
	for delay := firstDelay; ; delay = min(2*delay, maxDelay) {
		id, began := l.newID(), time.Now()
		open, end := context.WithCancel(ctx)
		l.mu.Lock()
		l.listens[string(id)] = &listen{end, acknowledged}
		l.mu.Unlock()
		answer, err := l.transport.Send(open, l.inEra(request, id, nil))
		l.cancel(string(id))
		l.mu.Lock()
		delete(l.listens, string(id))
		l.mu.Unlock()
		if err == nil && answer.Error != nil {
			return answer
		}
		if err != nil && ctx.Err() == nil {
			l.doubt()
		}
		if time.Since(began) > delay {
			delay = firstDelay
		}
		if !pause(ctx, delay) {
			return nil
		}
	}
}

func (l *link) acknowledge(m *transport.Message) {
	id := m.Related
	if id == nil {
		id = m.Meta().Get(transport.MetaSubscriptionID)
	}
	l.mu.Lock()
	listen := l.listens[string(id)]
	l.mu.Unlock()
	if listen != nil {
		listen.acknowledged(m.Params.Object("notifications"))
	}
}
