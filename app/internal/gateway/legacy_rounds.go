package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"perch/transport"
)

const (
	maxRounds = 32
	// maxQuestions bounds one round.
	maxQuestions = 256
)

// serveLegacy dispatches a request. If a modern server wants input, it asks the
// client in the legacy way and sends the request again.
func (g *Gateway) serveLegacy(ctx context.Context, r *request) *transport.Message {
	g.serving.RLock()
	defer g.serving.RUnlock()
	answer := g.legacyRounds(ctx, r)
	if ctx.Err() != nil {
		g.finish(r.call, nil)
	} else {
		g.finish(r.call, answer)
	}
	return answer
}

func (g *Gateway) legacyRounds(ctx context.Context, r *request) *transport.Message {
	original := r.Message
	for round := range maxRounds {
		answer := g.dispatch(ctx, r)
		if answer == nil || answer.Result.Text("resultType") != "input_required" {
			return forLegacyClient(answer)
		}
		params := original.Params.With("requestState", answer.Result.Get("requestState"))
		if requests := answer.Result.Object("inputRequests"); len(requests) > 0 {
			responses, refusal := gatherInput(ctx, r, requests)
			if refusal != nil {
				return refusal
			}
			params = params.With("inputResponses", responses.JSON())
		} else {
			select { // the server only wants to be asked again later
			case <-time.After(time.Duration(round) * 100 * time.Millisecond):
			case <-ctx.Done():
			}
		}
		r.Message = original.WithParams(params)
	}
	return r.Refuse(transport.CodeInternalError, fmt.Sprintf("the server still wants input after %d rounds", maxRounds))
}

// gatherInput puts a round's requests to the client, all at once.
func gatherInput(ctx context.Context, r *request, requests transport.Object) (responses transport.Object, refusal *transport.Message) {
	if len(requests) > maxQuestions {
		return nil, r.Refuse(transport.CodeInternalError, fmt.Sprintf("the server asks more than %d things at once", maxQuestions))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	responses = make(transport.Object, len(requests))
	var asking sync.WaitGroup
	var once sync.Once
	for i, member := range requests {
		asking.Go(func() {
			wanted := transport.ParseObject(member.Value)
			ask := &transport.Message{ID: json.RawMessage("0"), Method: wanted.Text("method"), Params: wanted.Object("params")}
			if ask.Params.Text("mode") == "url" && !ask.Params.Has("elicitationId") {
				ask.Params = ask.Params.WithText("elicitationId", rand.Text())
			}
			answer := ask.Refuse(transport.CodeInvalidRequest, "it is not a request")
			if ask.Method != "" {
				answer = r.caller.Ask(ctx, ask)
			}
			responses[i] = transport.Member{Key: member.Key, Value: answer.Result.JSON()}
			if answer.Error != nil {
				once.Do(func() {
					refusal = r.Refuse(transport.CodeInternalError, fmt.Sprintf("the server needs %s, which failed: %s", ask.Method, answer.Error.Text("message")))
					cancel()
				})
			}
		})
	}
	asking.Wait()
	return responses, refusal
}

// forLegacyClient takes out of a modern result what strict legacy clients reject.
func forLegacyClient(answer *transport.Message) *transport.Message {
	if answer == nil || answer.Result.Text("resultType") != "complete" {
		return answer
	}
	result := answer.Result.Without("resultType")
	if structured := result.Get("structuredContent"); structured != nil && structured[0] != '{' {
		result = result.Without("structuredContent")
		if len(transport.ParseArray(result.Get("content"))) == 0 {
			text := transport.Object{}.WithText("type", "text").WithText("text", string(structured)).JSON()
			result = result.With("content", transport.JoinArray([]json.RawMessage{text}))
		}
	}
	return answer.WithResult(result)
}
