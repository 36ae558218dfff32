package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"perch/transport"
)

// A legacy server asks in the middle of a call, but a modern client can be asked
// only by a result. So the call is parked: it stays open at the server while the
// client gets input_required, and the client's retry takes it up again.

const maxParked = 256

// parkable is a call that may outlast the request that began it. It is that call's Caller.
type parkable struct {
	capabilities []byte
	life         context.Context
	cancel       context.CancelCauseFunc
	answer       chan *transport.Message
	asked        chan struct{}

	mu      sync.Mutex
	round   *modernCaller // nil while it is parked
	pending []*question
	lastKey int
}

type question struct {
	key     string
	request *transport.Message
	answer  chan *transport.Message
}

// serveRound serves a request that may need input from the client, or its retry.
func (g *Gateway) serveRound(ctx context.Context, r *request, out *outbox) *transport.Message {
	var call *parkable
	if state, ours := strings.CutPrefix(r.Params.Text("requestState"), g.store.statePrefix()); ours {
		if nonce, valid := g.store.verify(state, r.binding()); valid {
			call = g.parking.take(nonce)
		}
		if call == nil {
			return r.Refuse(transport.CodeInvalidParams, "this requestState is invalid, has expired or has been used; make the call anew")
		}
		call.setRound(newModernCaller(r, out))
		call.deliver(r.Params.Object("inputResponses"))
	} else {
		call = &parkable{capabilities: r.client.Capabilities, round: newModernCaller(r, out),
			answer: make(chan *transport.Message, 1), asked: make(chan struct{}, 1)}
		call.life, call.cancel = context.WithCancelCause(g.life)
		r.caller = call
		go func() {
			g.serving.RLock()
			defer g.serving.RUnlock()
			g.resumeCall(r)
			answer := g.dispatchVisiting(call.life, r)
			g.finishRound(r, answer)
			call.answer <- answer
		}()
	}

	for {
		if requests := call.inputRequests(); requests != nil {
			return g.park(r, call, requests)
		}
		select {
		case <-call.asked:
		case answer := <-call.answer:
			call.setRound(nil)
			if call.cancel(nil); answer == nil {
				return nil
			}
			return answer.WithID(r.ID)
		case <-ctx.Done():
			call.setRound(nil)
			call.cancel(context.Cause(ctx))
			return nil
		}
	}
}

// dispatchVisiting is dispatch for a client that does not know the error by
// which a legacy server wants a person to visit a URL first.
func (g *Gateway) dispatchVisiting(ctx context.Context, r *request) *transport.Message {
	for range maxRounds {
		answer := g.dispatch(ctx, r)
		if answer == nil || answer.ErrorCode() != transport.CodeURLElicitation {
			return answer
		}
		visits := transport.ParseArray(answer.Error.Object("data").Get("elicitations"))
		accepted := len(visits) > 0
		for _, params := range visits {
			visit := &transport.Message{Method: "elicitation/create", Params: transport.ParseObject(params)}
			accepted = accepted && r.caller.Ask(ctx, visit).Result.Text("action") == "accept"
		}
		if !accepted {
			refusal := r.Refuse(transport.CodeInternalError, answer.Error.Text("message"))
			refusal.Error = refusal.Error.With("data", answer.Error.Get("data"))
			return refusal
		}
		// The error says that the call did not run, and is to be made again.
	}
	return r.Refuse(transport.CodeInternalError, "the server keeps asking for a visit to a URL")
}

// binding is what a retry must have in common with its first request.
func (r *request) binding() string {
	// A client may encode the arguments anew, so order and spelling must not count.
	arguments := map[string]any{}
	_ = json.Unmarshal(r.Params.Object("arguments").JSON(), &arguments) // a number out of range is left out both times
	binding, _ := json.Marshal([]any{"requestState", r.sessionBinding(), r.Method, r.Params.Text("name"), r.Params.Text("uri"), arguments})
	return string(binding)
}

func (g *Gateway) park(r *request, call *parkable, requests transport.Object) *transport.Message {
	call.setRound(nil)
	nonce := rand.Text()
	if !g.parking.add(nonce, call) {
		call.cancel(errors.New("too many calls wait for input"))
		return r.Refuse(transport.CodeInternalError, "too many calls wait for input already; answer some, or try again in ten minutes")
	}
	return r.Reply(transport.Object{}.WithText("resultType", "input_required").With("inputRequests", requests.JSON()).
		WithText("requestState", g.store.statePrefix()+g.store.sign(nonce, r.binding())))
}

func (p *parkable) setRound(round *modernCaller) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.round = round
}

func (p *parkable) Notify(m *transport.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.round != nil {
		p.round.Notify(m)
	}
}

func (p *parkable) Ask(ctx context.Context, m *transport.Message) *transport.Message {
	if !slices.Contains([]string{"roots/list", "sampling/createMessage", "elicitation/create"}, m.Method) || m.Params.Has("task") {
		return m.Refuse(transport.CodeMethodNotFound, "a modern client cannot be asked this")
	}
	if refusal := refuseUnsupported(p.capabilities, m); refusal != nil {
		return refusal
	}
	p.mu.Lock()
	p.lastKey++
	q := &question{"input-" + strconv.Itoa(p.lastKey), m, make(chan *transport.Message, 1)}
	p.pending = append(p.pending, q)
	p.mu.Unlock()
	select {
	case p.asked <- struct{}{}:
	default:
	}

	select {
	case answer := <-q.answer:
		return answer
	case <-ctx.Done():
	case <-p.life.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = slices.DeleteFunc(p.pending, func(other *question) bool { return other == q })
	select {
	case answer := <-q.answer: // it came with the retry that ended the call
		return answer
	default:
		return m.Refuse(transport.CodeInternalError, "the client did not answer")
	}
}

// inputRequests returns the open questions, or nil.
func (p *parkable) inputRequests() transport.Object {
	p.mu.Lock()
	defer p.mu.Unlock()
	var requests transport.Object
	for _, q := range p.pending {
		requests = requests.With(q.key, transport.Object{}.WithText("method", q.request.Method).With("params", q.request.Params.JSON()).JSON())
	}
	return requests
}

// deliver answers questions. Those that the client left out stay open, and are put again.
func (p *parkable) deliver(responses transport.Object) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = slices.DeleteFunc(p.pending, func(q *question) bool {
		response := responses.Object(q.key)
		if response != nil {
			q.answer <- q.request.Reply(response)
		}
		return response != nil
	})
}

// parking holds the calls that wait for a retry, by the nonce in their requestState.
type parking struct {
	mu    sync.Mutex
	calls map[string]parked
}

type parked struct {
	call   *parkable
	expiry *time.Timer
}

func (p *parking) add(nonce string, call *parkable) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.calls) >= maxParked {
		return false
	}
	if p.calls == nil {
		p.calls = map[string]parked{}
	}
	p.calls[nonce] = parked{call, time.AfterFunc(askLimit, func() {
		if p.take(nonce) != nil {
			call.cancel(errors.New("the client did not come back with the input"))
		}
	})}
	return true
}

// take returns a parked call once, or nil.
func (p *parking) take(nonce string) *parkable {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry, found := p.calls[nonce]
	if found {
		entry.expiry.Stop()
		delete(p.calls, nonce)
	}
	return entry.call
}
