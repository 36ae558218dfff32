// Package bridge is `perch stdio`: a stdio MCP server that passes everything to
// the daemon, and hides the daemon's restarts from the assistant that started it.
package bridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"perch/app/control"
	"perch/transport"
)

const (
	// restartPatience is how long a request waits for a daemon that is away.
	restartPatience = 5 * time.Second
	// farewell is how long answers are still awaited after the input has closed.
	farewell           = 2 * time.Second
	firstPoll, maxPoll = 50 * time.Millisecond, 2 * time.Second
)

// Options are a bridge's two ends.
type Options struct {
	In      io.Reader
	Out     io.Writer // gets nothing but protocol
	Log     io.Writer
	Daemon  *control.Client
	Request control.Bridge
	// Start starts the daemon, and returns once it answers.
	Start func(context.Context) error
	// Crashed reports whether the last daemon ended without being told to.
	Crashed func() bool
}

type bridge struct {
	Options
	state state
	conn  io.ReadWriteCloser
	lost  chan struct{} // closed when conn has ended and its last message is out
	// gaveUp spares further requests the wait for a daemon that stays away.
	gaveUp bool

	outMu sync.Mutex
}

// Run serves until the input ends. It fails only if the daemon cannot be reached at first.
func Run(ctx context.Context, options Options) error {
	b := &bridge{Options: options, state: newState()}
	if err := b.connect(ctx, true); err != nil {
		return err
	}
	defer b.disconnect()

	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	input := make(chan *transport.Message, 64)
	go func() {
		b.readInput(input)
		close(input)
		time.AfterFunc(farewell, hangUp)
	}()

	poll := firstPoll
	for {
		var retry <-chan time.Time
		if b.conn == nil {
			retry = time.After(poll)
		}
		select {
		case m, open := <-input:
			if !open {
				b.state.awaitAnswers(ctx)
				return nil
			}
			b.pass(ctx, m)
		case <-b.lost:
			b.recover(ctx)
			poll = firstPoll
		case <-retry:
			// Nobody is calling, but subscriptions should come back with the daemon.
			_ = b.connect(ctx, false)
			poll = min(2*poll, maxPoll)
		case <-ctx.Done():
			return nil
		}
	}
}

func (b *bridge) readInput(input chan<- *transport.Message) {
	lines := transport.NewLineReader(b.In)
	take := func(data []byte) {
		m, err := transport.ParseMessage(data)
		if bad, ok := errors.AsType[*transport.BadMessageError](err); ok {
			b.write(bad.Reply())
		} else {
			input <- m
		}
	}
	for {
		line, err := lines.Next()
		if bad, ok := errors.AsType[*transport.BadMessageError](err); ok {
			b.write(bad.Reply())
		} else if err != nil {
			return
		}
		batch := transport.ParseArray(line)
		for _, item := range batch {
			take(item)
		}
		if len(batch) == 0 && len(bytes.TrimSpace(line)) > 0 {
			take(line)
		}
	}
}

// pass sends a message to the daemon or, if there is none, says so.
func (b *bridge) pass(ctx context.Context, m *transport.Message) {
	select {
	case <-b.lost:
		b.recover(ctx)
	default:
	}
	if b.conn == nil && m.IsRequest() {
		if err := b.reconnect(ctx); err != nil {
			b.write(unavailable(m, err))
			return
		}
	}
	b.state.sending(m)
	if b.conn != nil {
		_, _ = m.WriteTo(b.conn) // the reader notices a broken connection
	}
}

// recover deals with the requests that a lost connection leaves open.
func (b *bridge) recover(ctx context.Context) {
	b.disconnect()
	repeatable, broken := b.state.interrupt()
	for _, m := range broken {
		b.write(m.Refuse(transport.CodeInternalError, "Perch stopped while this request was running; check whether it took effect before you make it again"))
	}
	if b.Crashed() {
		if err := b.connect(ctx, true); err != nil {
			fmt.Fprintln(b.Log, "perch: cannot start the daemon again:", err)
		}
	}
	for _, m := range repeatable {
		b.pass(ctx, m)
	}
}

// reconnect waits a little for a daemon that is being restarted. It starts one
// only after a crash: a deliberate stop stands.
func (b *bridge) reconnect(ctx context.Context) error {
	deadline := time.Now().Add(restartPatience)
	for {
		err := b.connect(ctx, b.Crashed())
		if !errors.Is(err, control.ErrNotRunning) || time.Now().After(deadline) || b.gaveUp {
			b.gaveUp = err != nil
			return err
		}
		select {
		case <-time.After(firstPoll):
		case <-ctx.Done():
			return err
		}
	}
}

func (b *bridge) connect(ctx context.Context, mayStart bool) error {
	request := b.Request
	request.ID = rand.Text()
	conn, err := b.Daemon.OpenBridge(context.WithoutCancel(ctx), request)
	if errors.Is(err, control.ErrNotRunning) && mayStart {
		if err = b.Start(ctx); err == nil {
			conn, err = b.Daemon.OpenBridge(context.WithoutCancel(ctx), request)
		}
	}
	if err != nil {
		return err
	}
	b.conn, b.lost, b.gaveUp = conn, make(chan struct{}), false
	go b.readDaemon(conn, b.lost)
	replay, changes := b.state.resume()
	for _, m := range replay {
		_, _ = m.WriteTo(conn) // the reader notices a broken connection
	}
	for _, m := range changes {
		b.write(m)
	}
	return nil
}

func (b *bridge) disconnect() {
	if b.conn != nil {
		_ = b.conn.Close()
	}
	b.conn, b.lost = nil, nil
}

func (b *bridge) readDaemon(conn io.Reader, lost chan<- struct{}) {
	defer close(lost)
	lines := transport.NewLineReader(conn)
	for {
		line, err := lines.Next()
		var m *transport.Message
		if bad, ok := errors.AsType[*transport.BadMessageError](err); ok {
			if !bad.Response {
				continue
			}
			m = (&transport.Message{ID: bad.ID}).Refuse(transport.CodeInternalError, bad.Error())
		} else if err != nil {
			return
		} else if m, err = transport.ParseMessage(line); err != nil {
			return // the daemon died in mid-line
		}
		if b.state.concernsClient(m) {
			b.write(m)
			b.state.delivered(m)
		}
	}
}

func (b *bridge) write(m *transport.Message) {
	b.outMu.Lock()
	defer b.outMu.Unlock()
	_, _ = m.WriteTo(b.Out) // an assistant that has gone closes the input too
}

func unavailable(m *transport.Message, err error) *transport.Message {
	if m.Method == "ping" {
		return m.Reply(transport.Object{}) // or the assistant would drop the bridge for good
	}
	if errors.Is(err, control.ErrNotRunning) {
		return m.Refuse(transport.CodeInternalError, "Perch has been stopped. Open Perch, or run `perch serve`, and try again")
	}
	return m.Refuse(transport.CodeInternalError, "cannot reach Perch: "+err.Error())
}
