package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"perch/transport"
)

// errRetired means that a link takes no more calls, and its successor should.
var errRetired = errors.New("the link is being replaced")

// link is one connection to a server. It hides the server's era from callers.
type link struct {
	instance  *instance
	config    transport.Config
	transport transport.Transport
	life      context.Context // ends with the transport
	end       context.CancelCauseFunc
	usable    context.Context // ends when new calls must go elsewhere
	retire    context.CancelCauseFunc
	work      workers

	// Fixed before the link takes calls.
	pid     int
	stdin   io.Writer
	modern  bool
	offered Offer // without lists
	since   time.Time

	lastID    atomic.Int64
	logging   atomic.Bool            // a legacy server has been told to send its log
	noise     atomic.Pointer[string] // the last line of stdout that was no message
	doubts    chan struct{}
	heartbeat atomic.Int64              // how long the last one took
	answered  atomic.Pointer[time.Time] // when a call last was, if only late
	flights   flights
	lists     lists
	tasks     tasks

	mu      sync.Mutex
	asks    map[string]context.CancelFunc // the server's requests, by id
	listens map[string]*listen            // by id
	watches map[string]*watch             // by URI
}

func newLink(in *instance, config transport.Config) (*link, error) {
	l := &link{
		instance: in, doubts: make(chan struct{}, 1),
		asks: map[string]context.CancelFunc{}, listens: map[string]*listen{}, watches: map[string]*watch{},
	}
	l.life, l.end = context.WithCancelCause(context.Background())
	l.usable, l.retire = context.WithCancelCause(l.life)
	config.Launcher = func(ctx context.Context, command transport.Command) (*transport.Process, error) {
		process, err := in.server.supervisor.launch(ctx, command)
		if err == nil {
			l.pid, l.stdin = process.PID, process.Stdin
			in.server.note("started process %d", process.PID)
		}
		return process, err
	}
	l.config, l.flights.takeTurns = config, in.takesTurns.Load()
	var err error
	if l.transport, err = transport.New(config); err != nil {
		return nil, err
	}
	l.transport.SetHandler(transport.Handler{
		Message:     l.receive,
		Log:         l.record,
		Late:        func(id json.RawMessage) { l.noteAnswer(); l.flights.leave(string(id)) },
		Interrupted: l.doubt,
		Closed:      l.end,
	})
	return l, nil
}

func (l *link) record(source, line string) {
	if source == "stdout" {
		l.noise.Store(&line)
	}
	l.instance.server.log.Add(source, line)
}

func (l *link) stop() {
	l.transport.Stop()
	l.work.Wait()
}

func (l *link) newID() json.RawMessage { return strconv.AppendInt(nil, l.lastID.Add(1), 10) }

// request sends a request of Perch's own.
func (l *link) request(ctx context.Context, method string, params transport.Object) (*transport.Message, error) {
	return l.transport.Send(ctx, l.inEra(&transport.Message{Method: method, Params: params}, l.newID(), nil))
}

// call sends a caller's request under an id of the link's, so that callers
// cannot collide. The same id serves as the progress token.
func (l *link) call(ctx context.Context, call *Call) (*transport.Message, error) {
	if !l.modern && call.Request.Params.Has("requestState") {
		// It would take a retry for a new call, and run it a second time.
		return call.Request.Refuse(transport.CodeInvalidParams, "this requestState was not issued by this server"), nil
	}
	if call.LogLevel != "" {
		l.enableLogging(ctx)
	}
	id := l.newID()
	f := &flight{id: string(id), call: call, token: call.Request.Meta().Get(transport.MetaProgressToken)}
	if err := l.flights.enter(ctx, f, l.config.ReadTimeout); err != nil {
		return nil, err
	}
	request := l.inEra(call.Request, id, call)
	if l.modern && request.Method == "tools/call" && l.config.Type == transport.StreamableHTTP {
		if tool := l.instance.offer.Load().Tool(request.Params.Text("name")); tool != nil {
			request.Header = tool.HeaderParams.Header(request.Params.Get("arguments"))
		}
	}
	answer, err := l.transport.Send(ctx, request)
	if err != nil {
		if errors.Is(err, transport.ErrNotSent) {
			l.flights.leave(f.id)
		} else {
			l.flights.abandon(f)
		}
		return nil, err
	}
	l.noteAnswer()
	answer = l.tasks.observe(f, answer)
	l.flights.leave(f.id)
	return answer, nil
}

// inEra returns a message with the id and the _meta that this server expects.
// Without a call it speaks for Perch.
func (l *link) inEra(m *transport.Message, id json.RawMessage, call *Call) *transport.Message {
	original := m.Meta()
	meta := original
	if id != nil && meta.Has(transport.MetaProgressToken) {
		meta = meta.With(transport.MetaProgressToken, id)
	}
	out := m.WithID(id)
	out.Related, out.Header = nil, nil
	switch {
	case l.modern:
		out.Params = m.Params.With("_meta", l.modernMeta(meta, call).JSON())
	case len(original) > 0:
		meta = meta.Without(transport.MetaRevision, transport.MetaClientInfo, transport.MetaCapabilities, transport.MetaLogLevel)
		if out.Params = m.Params.Without("_meta"); len(meta) > 0 {
			out.Params = m.Params.With("_meta", meta.JSON())
		}
	}
	return out
}

func (l *link) modernMeta(meta transport.Object, call *Call) transport.Object {
	info, capabilities := l.instance.server.supervisor.info, l.capabilities(l.offered.Protocol)
	if call != nil {
		if capabilities = call.Client.Capabilities; capabilities == nil {
			capabilities = json.RawMessage("{}")
		}
		if call.Client.Info != nil {
			info = call.Client.Info
		}
		if call.LogLevel != "" {
			meta = meta.WithText(transport.MetaLogLevel, call.LogLevel)
		}
	}
	return meta.WithText(transport.MetaRevision, l.offered.Protocol).
		With(transport.MetaClientInfo, info).With(transport.MetaCapabilities, capabilities)
}

// enableLogging has a legacy server send every level, once. Its one level must
// serve all callers, who each filter for themselves.
func (l *link) enableLogging(ctx context.Context) {
	if l.modern || l.logging.Load() {
		return
	}
	if l.offered.Capability("logging") != nil {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, _ = l.request(ctx, "logging/setLevel", transport.Object{}.WithText("level", "debug")) // the call matters more than its log
	}
	l.logging.Store(true)
}

// workers are a link's goroutines. Unlike a bare WaitGroup, it lets a late
// message try to start one while the link is stopping.
type workers struct {
	mu      sync.Mutex
	stopped bool
	group   sync.WaitGroup
}

func (w *workers) Go(work func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.stopped {
		w.group.Go(work)
	}
}

func (w *workers) Wait() {
	w.mu.Lock()
	w.stopped = true
	w.mu.Unlock()
	w.group.Wait()
}
