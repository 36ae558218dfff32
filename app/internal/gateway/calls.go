package gateway

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"perch/app/control"
	"perch/transport"
)

// toolCall is one call of a tool, through all its rounds.
type toolCall struct {
	assistant string
	to        target
	began     time.Time
	arguments json.RawMessage
	approved  bool
	outcome   control.CallOutcome // where the answer does not tell
}

func (r *request) endsAs(outcome control.CallOutcome) {
	if r.call != nil {
		r.call.outcome = outcome
	}
}

// finish reports a call, if there is one.
func (g *Gateway) finish(call *toolCall, answer *transport.Message) {
	if call == nil || g.options.Finished == nil {
		return
	}
	outcome := control.Succeeded
	switch {
	case answer == nil:
		outcome = control.Cancelled
	case call.outcome != "":
		outcome = call.outcome
	case answer.Error != nil || answer.Result.Flag("isError"):
		outcome = control.ToolError
	}
	g.options.Finished(Finished{
		Assistant: call.assistant, Server: call.to.server.Name(), Tool: call.to.name,
		Began: call.began, Duration: time.Since(call.began), Arguments: call.arguments, Response: answer, Outcome: outcome,
	})
}

// finishRound is finish for a modern client, which may be told to come back with input.
func (g *Gateway) finishRound(r *request, answer *transport.Message) {
	call := r.call
	if call != nil && answer != nil && answer.Result.Text("resultType") == "input_required" &&
		g.rounds.expect(r.roundKey(answer.Result.Text("requestState")), call, func() { g.finish(call, nil) }) {
		return
	}
	g.finish(call, answer)
}

// resumeCall recognises the retry that a server asked for. Any other request is a new call, whatever it claims.
func (g *Gateway) resumeCall(r *request) {
	if r.Method == "tools/call" && (r.Params.Has("requestState") || r.Params.Has("inputResponses")) {
		r.call = g.rounds.take(r.roundKey(r.Params.Text("requestState")))
	}
}

type roundKey [sha256.Size]byte

func (r *request) roundKey(state string) roundKey {
	return sha256.Sum256([]byte(r.binding() + state))
}

// rounds holds the calls whose modern server has asked a modern client for input.
type rounds struct {
	mu       sync.Mutex
	expected []*round
}

type round struct {
	key    roundKey
	call   *toolCall
	expiry *time.Timer
}

// expect reports false if too many are expected already.
func (rs *rounds) expect(key roundKey, call *toolCall, abandoned func()) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if len(rs.expected) >= maxParked {
		return false
	}
	next := &round{key: key, call: call}
	next.expiry = time.AfterFunc(askLimit, func() {
		if rs.remove(func(other *round) bool { return other == next }) != nil {
			abandoned()
		}
	})
	rs.expected = append(rs.expected, next)
	return true
}

// take returns an expected call once, or nil.
func (rs *rounds) take(key roundKey) *toolCall {
	return rs.remove(func(other *round) bool { return other.key == key })
}

func (rs *rounds) takeAll() (calls []*toolCall) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, one := range rs.expected {
		one.expiry.Stop()
		calls = append(calls, one.call)
	}
	rs.expected = nil
	return calls
}

func (rs *rounds) remove(matches func(*round) bool) *toolCall {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	i := slices.IndexFunc(rs.expected, matches)
	if i < 0 {
		return nil
	}
	found := rs.expected[i]
	found.expiry.Stop()
	rs.expected = slices.Delete(rs.expected, i, i+1)
	return found.call
}
