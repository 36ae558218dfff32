package transport

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// exchange is one message on its way, and for a request the wait for its answer.
type exchange struct {
	message *Message
	meta    Object
	config  *Config
	ctx     context.Context // ends with the answer, or with why there is none
	abort   context.CancelCauseFunc
	answer  atomic.Pointer[Message]
	sent    atomic.Bool // some of it may have reached the server

	mu      sync.Mutex
	timer   *time.Timer
	timeout TimeoutError // the limit of the present phase
	holds   int
}

func newExchange(ctx context.Context, m *Message, config *Config) *exchange {
	x := &exchange{message: m, meta: m.Meta(), config: config}
	x.ctx, x.abort = context.WithCancelCause(ctx)
	return x
}

// modern reports whether the message names its revision, as only modern ones do.
func (x *exchange) modern() bool { return x.meta.Has(MetaRevision) }

func (x *exchange) handshake() bool {
	return x.message.Method == "initialize" || x.message.Method == "server/discover"
}

// cancellable reports whether the server should be told when we give up. On
// modern HTTP, closing the stream has told it.
func (x *exchange) cancellable() bool {
	return x.message.IsRequest() && !x.handshake() && x.message.Method != "ping" &&
		(x.config.Type != StreamableHTTP || !x.modern())
}

func (x *exchange) connecting() { x.allow("connect_timeout", x.config.ConnectTimeout) }
func (x *exchange) writing()    { x.allow("write_timeout", x.config.WriteTimeout) }

func (x *exchange) reading() {
	switch {
	case x.handshake():
		x.connecting()
	case x.message.Method == "subscriptions/listen":
		x.allow("", 0) // it is answered only when it ends
	default:
		x.allow("read_timeout", x.config.ReadTimeout)
	}
}

func (x *exchange) allow(key string, limit time.Duration) {
	x.mu.Lock()
	x.timeout = TimeoutError{key, limit}
	x.mu.Unlock()
	x.hold(0)
}

// hold changes the number of things that stop the clock, and restarts the clock
// if there are none.
func (x *exchange) hold(change int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.holds += change
	running := x.holds == 0 && x.timeout.Limit > 0 && x.ctx.Err() == nil
	switch {
	case running && x.timer == nil:
		x.timer = time.AfterFunc(x.timeout.Limit, x.expire)
	case running:
		x.timer.Reset(x.timeout.Limit)
	case x.timer != nil:
		x.timer.Stop()
	}
}

func (x *exchange) expire() {
	x.mu.Lock()
	timeout := x.timeout
	x.mu.Unlock()
	x.abort(&timeout)
}

func (x *exchange) settle(answer *Message) {
	x.answer.CompareAndSwap(nil, answer)
	x.abort(nil)
}

func (x *exchange) finish() {
	x.abort(nil)
	x.hold(0)
}
