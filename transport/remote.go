package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream"
)

// remote is what the two HTTP transports share.
type remote struct {
	*connection
	address *url.URL
	client  *http.Client
}

func newRemote(config Config, address *url.URL) remote {
	var client http.Client
	if config.HTTPClient != nil {
		client = *config.HTTPClient
	} else {
		// A pool of its own, so that a new transport inherits no dead connection.
		proxy := httpproxy.FromEnvironment().ProxyFunc()
		client.Transport = &http.Transport{
			Proxy:               func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     time.Minute,
		}
	}
	client.CheckRedirect = checkRedirect
	return remote{newConnection(config), address, &client}
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	switch {
	case !sameOrigin(req.URL, via[0].URL):
		return fmt.Errorf("the server redirects to %s://%s, which is not given its credentials; if you trust it, make that the URL",
			req.URL.Scheme, req.URL.Host)
	case req.Method != via[0].Method || len(via) > 5:
		return http.ErrUseLastResponse
	}
	return nil
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

func (r *remote) request(ctx context.Context, method string, address *url.URL, body io.Reader, header http.Header) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address.String(), body)
	if err != nil {
		return nil, err
	}
	for name, value := range r.config.Headers {
		req.Header.Set(name, value)
	}
	maps.Copy(req.Header, header)
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	resp, err := r.do(req)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the URL may hold a key, and errors are shown
	}
	return resp, err
}

// post sends the exchange's message, timing each phase, and has read take the
// answer. It returns when that is done or the exchange is over.
func (r *remote) post(x *exchange, address *url.URL, header http.Header, read func(*http.Response) error) error {
	ctx, cancel := context.WithCancel(r.life)
	defer cancel()
	// A client that was handed to us may not trace. Only one that does can show
	// that the request never had a connection.
	x.sent.Store(true)
	var traced sync.Once
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:      func(string) { traced.Do(func() { x.sent.Store(false) }) },
		GotConn:      func(httptrace.GotConnInfo) { traced.Do(func() {}); x.sent.Store(true); x.writing() },
		WroteRequest: func(httptrace.WroteRequestInfo) { x.reading() },
	})
	header.Set("Content-Type", jsonType)
	header.Set("Accept", jsonType+", "+eventsType)
	x.connecting()

	done := make(chan error, 1)
	go func() {
		resp, err := r.request(ctx, http.MethodPost, address, bytes.NewReader(x.message.JSON()), header)
		if err == nil {
			traced.Do(x.reading)
			err = read(resp)
			_ = resp.Body.Close()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-x.ctx.Done():
	}
	if x.answer.Load() == nil {
		cancel()
		return <-done
	}
	// The connection is reused only if its stream is read to the end, which
	// nearly always comes with the answer.
	select {
	case <-done:
	case <-time.After(5 * time.Millisecond):
	}
	return nil
}

// openStream begins an event stream.
func (r *remote) openStream(ctx context.Context, header http.Header) (io.ReadCloser, error) {
	header.Set("Accept", eventsType)
	resp, err := r.request(ctx, http.MethodGet, r.address, nil, header)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusOK && mediaType(resp) == eventsType {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK {
		return nil, wrongContent(resp)
	}
	return nil, statusError(resp, readRefusal(resp))
}

// readEvents delivers the messages of a stream until it ends, and says why it did.
func (r *remote) readEvents(events *eventReader, related []byte) error {
	for {
		next, err := events.next()
		switch {
		case err != nil:
		case next.name == "endpoint" && r.config.Type != SSE:
			return ErrSpeaksSSE
		case next.name == "" || next.name == "message":
			err = r.receive(next.data, related)
		}
		if bad, ok := errors.AsType[*BadMessageError](err); ok {
			if bad.ID == nil {
				bad.ID = related
			}
			r.reject(bad)
			r.log("stream", string(bad.Start[:min(len(bad.Start), maxLogLine)]))
		} else if err != nil {
			return &StreamError{Err: err, Silence: events.silence, RetryAfter: events.place.retry}
		}
	}
}

func mediaType(resp *http.Response) string {
	name, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return name
}

func wrongContent(resp *http.Response) error {
	return fmt.Errorf("%w: its content type is %q", ErrNotMCP, mediaType(resp))
}

func readRefusal(resp *http.Response) []byte {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status says enough without it
	return body
}

func statusError(resp *http.Response, body []byte) *StatusError {
	err := &StatusError{Status: resp.StatusCode, Header: resp.Header}
	if err.Detail = ParseObject(body).Object("error").Text("message"); err.Detail == "" && mediaType(resp) != "text/html" {
		err.Detail = string(body)
	}
	err.Detail = strings.ToValidUTF8(strings.TrimSpace(err.Detail[:min(len(err.Detail), 300)]), "")
	after := resp.Header.Get("Retry-After")
	if seconds, parseErr := strconv.ParseUint(after, 10, 31); parseErr == nil {
		err.RetryAfter = time.Duration(seconds) * time.Second
	} else if date, parseErr := http.ParseTime(after); parseErr == nil {
		err.RetryAfter = max(0, time.Until(date))
	}
	return err
}

// pause waits, and reports false if the context ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
