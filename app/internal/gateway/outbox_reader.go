package gateway

import (
	"context"
	"math"
	"slices"
	"time"
)

// fromNow is the place of a reader that resumes nothing.
const fromNow = math.MaxUint64

// reader is the one connection that writes an outbox to its client.
type reader struct {
	out *outbox
	// after is the number of the last event that this reader will not be given.
	after uint64
	// spent says that the stream had nothing left to say.
	spent bool
	ctx   context.Context
	leave func()
}

// attend takes the stream from its present reader, and makes what came after an
// event unwritten again, as far as it was kept. That is one step, or the old
// reader could write those events to its dead connection once more.
func (o *outbox) attend(parent context.Context, after uint64) *reader {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.takeOver != nil {
		o.takeOver()
	}
	for o.written > 0 && o.entries[o.written-1].number > after {
		o.written--
		size := o.entries[o.written].size
		o.kept, o.backlog = o.kept-size, o.backlog+size
	}
	unwritten := len(o.entries) - o.written
	ctx, cancel := context.WithCancel(parent)
	replaced := false
	o.attended, o.takeOver = true, func() { replaced = true; cancel() }
	return &reader{out: o, after: o.last - uint64(unwritten), spent: o.closed && unwritten == 0, ctx: ctx, leave: func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		cancel()
		if replaced {
			o.signal() // in case this reader took a wake-up meant for its successor
		} else {
			o.attended, o.takeOver = false, nil
			o.desert()
		}
	}}
}

// drain is for a stream that has one reader in all its life.
func (o *outbox) drain(ctx context.Context, quiet time.Duration, write func([]entry) error) {
	o.attend(ctx, fromNow).drain(quiet, write)
}

// drain writes the stream until it is over, the context ends or another reader
// takes it over, and then leaves. On a quiet stream, write gets an empty batch now and then.
func (r *reader) drain(quiet time.Duration, write func([]entry) error) {
	defer r.leave()
	for idle := false; ; {
		batch, over := r.take()
		if (len(batch) > 0 || idle && !over) && write(batch) != nil {
			return
		}
		if r.trim(); over {
			return
		}
		var tick <-chan time.Time
		if quiet > 0 {
			tick = time.After(quiet)
		}
		select {
		case <-r.out.wake:
			idle = false
		case <-tick:
			idle = true
		case <-r.ctx.Done():
		}
	}
}

// take returns what is unwritten, and counts it as written.
func (r *reader) take() (batch []entry, over bool) {
	o := r.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if r.ctx.Err() != nil {
		return nil, true
	}
	batch = slices.Clone(o.entries[o.written:])
	o.written, o.kept = len(o.entries), o.kept+o.backlog
	o.clearBacklog()
	return batch, o.closed
}

// trim forgets what has been written and is not needed for resuming. A response
// stays whatever its size, since a client that missed it would wait for ever.
func (r *reader) trim() {
	o := r.out
	o.mu.Lock()
	defer o.mu.Unlock()
	drop := 0
	for ; drop < o.written; drop++ {
		if o.name != "" && (o.kept <= replayWindow || o.entries[drop].message.IsResponse()) {
			break
		}
		o.kept -= o.entries[drop].size
	}
	o.entries, o.written = slices.Delete(o.entries, 0, drop), o.written-drop
}
