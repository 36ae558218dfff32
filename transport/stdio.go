package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	maxLogLine = 16 << 10
	lastLines  = 10
	// lastWords is how long to go on reading after an exit, since a descendant
	// may hold the pipes open, and how long an exit may follow a closed pipe.
	lastWords = 500 * time.Millisecond
)

// stdio talks to a child process, one message a line.
type stdio struct {
	*connection
	launching sync.Mutex // so that Stop cannot miss a child that is being started
	process   *Process
	writer    chan struct{} // held while a line is being written
	// writeEagerly spares a small message the goroutine of writeRest. It may be nil.
	writeEagerly func([]byte) int
	exited       chan struct{}

	outputMu sync.Mutex
	output   []string
}

func newStdio(config Config) *stdio {
	if config.Launcher == nil {
		config.Launcher = launchPlainly
	}
	return &stdio{connection: newConnection(config), writer: make(chan struct{}, 1), exited: make(chan struct{})}
}

func (t *stdio) Start(ctx context.Context) error {
	process, err := t.launch(ctx)
	if err != nil {
		return err
	}

	var readers sync.WaitGroup
	readers.Go(t.readMessages)
	readers.Go(t.readStderr)
	go func() {
		code, signal := process.Wait()
		close(t.exited)
		closePipes := func() { _, _ = process.Stdout.Close(), process.Stderr.Close() }
		report := func() { t.close(&ExitError{Code: code, Signal: signal, Output: t.lastOutput()}) }
		giveUp := time.AfterFunc(lastWords, func() { report(); closePipes() })
		readers.Wait()
		giveUp.Stop()
		report()
		closePipes()
	}()
	return nil
}

// launch starts the child, unless Stop or the connect timeout comes first.
func (t *stdio) launch(ctx context.Context) (_ *Process, err error) {
	t.launching.Lock()
	defer t.launching.Unlock()
	if err := t.startable(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.life, func() { cancel(ErrStopped) })()
	if limit := t.config.ConnectTimeout; limit > 0 {
		defer time.AfterFunc(limit, func() { cancel(&TimeoutError{"connect_timeout", limit}) }).Stop()
	}
	if t.process, err = t.config.Launcher(ctx, t.config.Command); err != nil {
		if errors.Is(err, context.Canceled) {
			err = cmp.Or(context.Cause(ctx), err)
		}
		return nil, err
	}
	t.writeEagerly = eagerWriter(t.process.Stdin)
	t.started.Store(true)
	return t.process, nil
}

func (t *stdio) Stop() {
	t.close(ErrStopped)
	t.launching.Lock()
	defer t.launching.Unlock()
	if t.started.Load() {
		t.process.Stop()
	}
}

func (t *stdio) Send(ctx context.Context, m *Message) (*Message, error) {
	return t.send(ctx, m, t.write)
}

func (t *stdio) write(x *exchange) error {
	x.writing()
	select {
	case t.writer <- struct{}{}:
	case <-x.ctx.Done():
		return x.ctx.Err()
	}
	x.sent.Store(true)
	var line io.WriterTo = x.message
	begun := 0
	if t.writeEagerly != nil && x.message.Size() < largeValue {
		data := append(x.message.JSON(), '\n')
		if begun = t.writeEagerly(data); begun == len(data) {
			<-t.writer
			x.reading()
			return nil
		}
		line = bytes.NewReader(data[begun:])
	}
	return t.writeRest(x, line, begun > 0)
}

// writeRest goes on by itself if its sender gives up: a pipe's write cannot be
// interrupted everywhere, and half a line would spoil the next.
func (t *stdio) writeRest(x *exchange, line io.WriterTo, begun bool) error {
	done := make(chan struct{})
	go func() {
		defer func() { <-t.writer }()
		if limit := t.config.WriteTimeout; limit > 0 {
			defer time.AfterFunc(limit, func() { t.close(&TimeoutError{"write_timeout", limit}) }).Stop()
		}
		if n, err := line.WriteTo(t.process.Stdin); err != nil {
			x.sent.Store(begun || n > 0)
			t.pipeClosed("the process closed its standard input")
			return
		}
		x.reading()
		close(done)
	}()
	if x.message.IsRequest() {
		return nil
	}
	select {
	case <-done:
		return nil
	case <-x.ctx.Done():
		return x.ctx.Err()
	}
}

// pipeClosed ends the connection, unless an exit gives a better reason.
func (t *stdio) pipeClosed(reason string) {
	select {
	case <-t.exited:
	case <-t.life.Done():
	case <-time.After(lastWords):
		t.close(errors.New(reason))
	}
}

func (t *stdio) readMessages() {
	lines := NewLineReader(t.process.Stdout)
	for {
		line, err := lines.Next()
		if err == nil && len(bytes.TrimSpace(line)) > 0 {
			err = t.receive(line, nil)
		}
		if bad, ok := errors.AsType[*BadMessageError](err); ok {
			t.reject(bad)
			t.record("stdout", bad.Start)
		} else if err != nil {
			t.pipeClosed("the process closed its standard output")
			return
		}
	}
}

func (t *stdio) readStderr() {
	lines := newLineReader(t.process.Stderr, 4<<10, maxLogLine)
	for {
		line, err := lines.Next()
		if bad, ok := errors.AsType[*BadMessageError](err); ok {
			line = append(bad.Start[:maxLogLine-len("…")], "…"...)
		} else if err != nil {
			return
		}
		t.record("stderr", line)
	}
}

// record logs a line, and keeps the last few to explain an exit.
func (t *stdio) record(source string, line []byte) {
	text := string(line[:min(len(line), maxLogLine)])
	t.log(source, text)
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
	t.outputMu.Lock()
	defer t.outputMu.Unlock()
	t.output = append(t.output[max(0, len(t.output)+1-lastLines):], text)
}

func (t *stdio) lastOutput() []string {
	t.outputMu.Lock()
	defer t.outputMu.Unlock()
	return slices.Clone(t.output)
}
