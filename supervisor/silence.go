package supervisor

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// leastSilence is the shortest idle timeout that a proxy can be suspected of.
const leastSilence = time.Second

// silenceError is a stream that broke while nothing was passing, which is how a proxy's idle timeout looks.
type silenceError struct {
	error
	lasted time.Duration
}

func (e *silenceError) Unwrap() error { return e.error }

// newTimingClient returns a client whose broken streams tell how long they had been
// silent. It has a pool of its own, so that a new link inherits no dead connection.
func newTimingClient() *http.Client {
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Client{Transport: timingTransport{&http.Transport{
		Proxy:               func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     time.Minute,
	}}}
}

type timingTransport struct{ *http.Transport }

func (t timingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.Transport.RoundTrip(req)
	if err == nil {
		resp.Body = timedBody{resp.Body}
	}
	return resp, err
}

type timedBody struct{ io.ReadCloser }

func (b timedBody) Read(into []byte) (int, error) {
	began := time.Now()
	n, err := b.ReadCloser.Read(into)
	if lasted := time.Since(began); err != nil && !errors.Is(err, io.EOF) && lasted >= leastSilence {
		err = &silenceError{err, lasted}
	}
	return n, err
}
