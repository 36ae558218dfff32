package gateway

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"perch/transport"
)

const (
	// maxBacklog is how far a client may fall behind before it misses notifications.
	maxBacklog = 16 << 20
	// maxUnattended is the same while it has no stream open.
	maxUnattended = 256 << 10
	// replayWindow is how much of what was written is kept for a client that resumes.
	replayWindow  = 256 << 10
	entryOverhead = 256
)

// outbox holds the messages for one stream to a client. Adding never blocks,
// so a client that stops reading stalls nobody else.
type outbox struct {
	// name is in the ids of the stream's events; a stream without one cannot be resumed.
	name string
	// responsesOnly is for a client that takes no event stream.
	responsesOnly bool

	mu       sync.Mutex
	entries  []entry // in order: some that were written, then those that were not
	written  int     // how many of entries
	last     uint64
	backlog  int // bytes not written
	kept     int // bytes written and kept
	owed     int // responses still to come; negative on a stream that does not end by itself
	closed   bool
	attended bool
	wake     chan struct{}
	room     chan struct{}      // closed when the backlog shrinks, if anybody waits for that
	pushed   func()             // called once, at the first message that is no response
	takeOver context.CancelFunc // ends the present reader
	deserted chan struct{}      // closed when a reader first leaves with none to follow it
}

type entry struct {
	number  uint64
	message *transport.Message
	size    int
}

// newOutbox returns an outbox that closes after this many responses.
func newOutbox(responses int) *outbox {
	return &outbox{owed: responses, attended: true, wake: make(chan struct{}, 1), deserted: make(chan struct{})}
}

func newStandingOutbox() *outbox { return &outbox{owed: -1, wake: make(chan struct{}, 1)} }

// push adds a notification or request, and reports false if the stream is over.
func (o *outbox) push(m *transport.Message) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	limit := maxUnattended
	if o.attended {
		limit = maxBacklog
	}
	switch {
	case o.closed || o.responsesOnly:
		return false
	case isListChange(m): // which must not be lost, and need not be said twice
		if !slices.ContainsFunc(o.entries[o.written:], func(e entry) bool { return sameListChange(e.message, m) }) {
			o.add(m)
		}
	case o.backlog < limit, m.ID != nil && o.backlog < 2*maxBacklog: // notifications cannot crowd out a request
		o.add(m)
	}
	if o.pushed != nil {
		o.pushed()
		o.pushed = nil
	}
	return true
}

func (o *outbox) onPush(pushed func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pushed = pushed
}

func (o *outbox) owesResponses() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.owed > 0
}

func isListChange(m *transport.Message) bool {
	for _, change := range listChanges {
		if m.Method == change.Method {
			return m.ID == nil
		}
	}
	return false
}

func sameListChange(a, b *transport.Message) bool {
	return a.Method == b.Method && bytes.Equal(a.Meta().Get(transport.MetaSubscriptionID), b.Meta().Get(transport.MetaSubscriptionID))
}

// awaitRoom waits until the client has read enough to be sent more. Responses
// are never dropped, so a channel calls it before it takes further requests.
func (o *outbox) awaitRoom(ctx context.Context) {
	for ctx.Err() == nil {
		o.mu.Lock()
		if o.backlog < 2*maxBacklog {
			o.mu.Unlock()
			return
		}
		if o.room == nil {
			o.room = make(chan struct{})
		}
		room := o.room
		o.mu.Unlock()
		select {
		case <-room:
		case <-ctx.Done():
		}
	}
}

func (o *outbox) clearBacklog() {
	if o.backlog = 0; o.room != nil {
		close(o.room)
		o.room = nil
	}
}

// respond adds a response or, with nil, records that a cancelled request gets none.
func (o *outbox) respond(m *transport.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if m != nil && !o.closed {
		o.add(m)
	}
	if o.owed > 0 {
		o.owed--
		o.closed = o.closed || o.owed == 0
	}
	o.signal()
}

func (o *outbox) add(m *transport.Message) {
	o.last++
	size := m.Size() + entryOverhead
	o.entries, o.backlog = append(o.entries, entry{o.last, m, size}), o.backlog+size
	o.signal()
}

func (o *outbox) signal() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// discard ends the stream and frees what it holds.
func (o *outbox) discard() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed, o.entries, o.written, o.kept = true, nil, 0, 0
	o.clearBacklog()
	o.desert()
	o.signal()
}

// desertion is nil for a standing stream, whose requests end with their session.
func (o *outbox) desertion() <-chan struct{} {
	if o == nil {
		return nil
	}
	return o.deserted
}

func (o *outbox) desert() {
	select {
	case <-o.deserted:
	default:
		if o.deserted != nil {
			close(o.deserted)
		}
	}
}

// state returns the bytes held, and whether more may come.
func (o *outbox) state() (size int, open bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.backlog + o.kept, !o.closed
}

func (o *outbox) isAttended() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.attended && !o.closed
}

// loneResponse returns the response, if the stream is over and had nothing else.
func (o *outbox) loneResponse() *transport.Message {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed && len(o.entries) == 1 && o.entries[0].message.IsResponse() {
		return o.entries[0].message
	}
	return nil
}

// awaitResponses waits for all the responses, and returns them if nothing else came first.
func (o *outbox) awaitResponses(ctx context.Context, patience time.Duration) (responses []*transport.Message, plain bool) {
	var tooLong <-chan time.Time
	for {
		o.mu.Lock()
		entries, closed := o.entries, o.closed
		o.mu.Unlock()
		for _, e := range entries[min(len(responses), len(entries)):] {
			if !e.message.IsResponse() {
				return nil, false
			}
			responses = append(responses, e.message)
		}
		if closed {
			return responses, true
		}
		if tooLong == nil {
			tooLong = time.After(patience)
		}
		select {
		case <-o.wake:
		case <-tooLong:
			return nil, false
		case <-ctx.Done():
			return nil, false
		}
	}
}
