package gateway

import (
	"io"
	"net/http"
	"sync"
	"time"
)

// inlinePatience is how long a request is served with nobody attending to its client.
const inlinePatience = 50 * time.Millisecond

// serveInline does a request's work, and then delivers its outbox, on the connection's own
// goroutine, since handing a call from one goroutine to another costs as much as all the rest.
// If the work is slow, or has something to say before its answer, delivery begins beside it.
func (v *visit) serveInline(out *outbox, work, deliver func()) {
	var delivery sync.Once
	beside := time.AfterFunc(inlinePatience, func() {
		delivery.Do(func() {
			if deliver(); out.owesResponses() {
				v.hangUp()
			}
		})
	})
	out.onPush(func() { beside.Reset(0) })
	work()
	beside.Stop()
	delivery.Do(deliver) // or waits for the one that has begun
}

// hangUp ends a response whose handler cannot return yet, since its call goes on without the client.
func (v *visit) hangUp() {
	controller := http.NewResponseController(v.w)
	whole := controller.Flush() == nil // after half an event, more bytes would seem to complete it
	conn, _, err := controller.Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	if whole && v.req.ProtoAtLeast(1, 1) {
		_ = conn.SetWriteDeadline(time.Now().Add(stallLimit))
		_, _ = io.WriteString(conn, "0\r\n\r\n") // the last chunk, so that the client sees no fault
	}
}
