package gateway

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"perch/transport"
)

// Bounds on the streams of all sessions that have ended but might be resumed.
const (
	maxReplays     = 1024
	maxReplayBytes = 128 << 20
	replayLife     = 5 * time.Minute
)

// unnamedRequests stands for the ids of a batch, or for one too long for a stream's name.
var unnamedRequests = json.RawMessage("null")

// newStreamName includes the id of the stream's request, if it has one, so that
// a daemon which never saw the stream can still tell the client what was lost.
func newStreamName(requestID json.RawMessage) string {
	if len(requestID) > 128 {
		requestID = unnamedRequests
	}
	return rand.Text()[:12] + "." + base64.RawURLEncoding.EncodeToString(requestID)
}

func eventID(stream string, number uint64) string {
	return stream + "." + strconv.FormatUint(number, 10)
}

func parseEventID(id string) (stream string, number uint64, requestID json.RawMessage) {
	parts := strings.Split(id, ".")
	if len(parts) != 3 {
		return "", 0, nil
	}
	number, _ = strconv.ParseUint(parts[2], 10, 64) // an id that we did not issue matches no stream
	if decoded, err := base64.RawURLEncoding.DecodeString(parts[1]); err == nil && json.Valid(decoded) {
		requestID = decoded
	}
	return parts[0] + "." + parts[1], number, requestID
}

// lostAnswer is what a client gets for a request whose stream is gone.
func lostAnswer(requestID json.RawMessage) *transport.Message {
	return (&transport.Message{ID: requestID}).Refuse(transport.CodeInternalError,
		"the answer was lost, because Perch restarted or the stream was not resumed in time; check whether the call took effect before you make it again")
}

// replays keeps the streams of legacy requests for clients that resume them.
type replays struct {
	mu    sync.Mutex
	all   []*replay // oldest first
	sweep *time.Timer
}

type replay struct {
	session string
	out     *outbox
	ended   time.Time // zero until a sweep finds it over
}

func (r *replays) add(session string, out *outbox) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = append(r.all, &replay{session: session, out: out})
	r.trimLocked()
}

func (r *replays) find(session, stream string) *outbox {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, one := range r.all {
		if one.session == session && one.out.name == stream {
			return one.out
		}
	}
	return nil
}

// forget drops the streams of a session that was deleted.
func (r *replays) forget(session string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = slices.DeleteFunc(r.all, func(one *replay) bool { return one.session == session })
}

// trimLocked drops ended streams that are too old or too many, and plans its next run.
func (r *replays) trimLocked() {
	count, total := 0, 0
	for i, one := range slices.Backward(r.all) {
		size, open := one.out.state()
		if open {
			continue
		}
		if one.ended.IsZero() {
			one.ended = time.Now()
		}
		if count, total = count+1, total+size; count > maxReplays || total > maxReplayBytes || time.Since(one.ended) > replayLife {
			r.all[i] = nil
		}
	}
	r.all = slices.DeleteFunc(r.all, func(one *replay) bool { return one == nil })
	if r.sweep == nil && len(r.all) > 0 {
		r.sweep = time.AfterFunc(replayLife/10, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.sweep = nil
			r.trimLocked()
		})
	}
}
