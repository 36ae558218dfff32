package gateway

import (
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
	takeOver context.CancelFunc // ends the present reader
}

type entry struct {
	number  uint64
	message *transport.Message
	size    int
}

// newOutbox returns an outbox that closes after this many responses.
func newOutbox(responses int) *outbox {
	return &outbox{owed: responses, attended: true, wake: make(chan struct{}, 1)}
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
	case m.ID == nil && m.Params == nil: // a list change, which must not be lost and need not be said twice
		if !slices.ContainsFunc(o.entries[o.written:], func(e entry) bool { return e.message == m }) {
			o.add(m)
		}
	case m.ID != nil || o.backlog < limit:
		o.add(m)
	}
	return true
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
	o.closed, o.entries, o.written, o.backlog, o.kept = true, nil, 0, 0, 0
	o.signal()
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

// awaitResponses waits for all the responses, and returns them if nothing else came first.
func (o *outbox) awaitResponses(ctx context.Context, patience time.Duration) (responses []*transport.Message, plain bool) {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for {
		select {
		case <-o.wake:
		case <-timer.C:
			return nil, false
		case <-ctx.Done():
			return nil, false
		}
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
	}
}

// rewind makes what came after an event unwritten again, as far as it was kept.
// It reports whether the stream has anything left to say.
func (o *outbox) rewind(after uint64) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.written > 0 && o.entries[o.written-1].number > after {
		o.written--
		size := o.entries[o.written].size
		o.kept, o.backlog = o.kept-size, o.backlog+size
	}
	return !o.closed || o.written < len(o.entries)
}

// take returns what is unwritten, and counts it as written.
func (o *outbox) take() (batch []entry, closed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	batch = slices.Clone(o.entries[o.written:])
	o.written, o.kept, o.backlog = len(o.entries), o.kept+o.backlog, 0
	return batch, o.closed
}

// trim forgets what has been written and is not needed for resuming.
func (o *outbox) trim() {
	o.mu.Lock()
	defer o.mu.Unlock()
	drop := 0
	for ; drop < o.written && (o.name == "" || o.kept > replayWindow); drop++ {
		o.kept -= o.entries[drop].size
	}
	o.entries, o.written = slices.Delete(o.entries, 0, drop), o.written-drop
}

// drain writes the stream until it is over, the context ends or another reader
// takes it over. On a quiet stream, write gets an empty batch now and then.
func (o *outbox) drain(ctx context.Context, quiet time.Duration, write func([]entry) error) {
	ctx, leave := o.attend(ctx)
	defer leave()
	for idle := false; ctx.Err() == nil; {
		batch, closed := o.take()
		if (len(batch) > 0 || idle) && write(batch) != nil {
			return
		}
		if o.trim(); closed {
			return
		}
		var tick <-chan time.Time
		if quiet > 0 {
			tick = time.After(quiet)
		}
		select {
		case <-o.wake:
			idle = false
		case <-tick:
			idle = true
		case <-ctx.Done():
		}
	}
}

// attend makes the caller the stream's one reader.
func (o *outbox) attend(parent context.Context) (ctx context.Context, leave func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.takeOver != nil {
		o.takeOver()
	}
	ctx, cancel := context.WithCancel(parent)
	replaced := false
	o.attended, o.takeOver = true, func() { replaced = true; cancel() }
	return ctx, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		cancel()
		if replaced {
			o.signal() // in case this reader took a wake-up meant for its successor
		} else {
			o.attended, o.takeOver = false, nil
		}
	}
}
