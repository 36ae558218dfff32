package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"
)

const (
	// listenRetry is how often a taken port is tried again.
	listenRetry = 3 * time.Second
	// moveGrace is how long calls at the old address may go on after a move.
	moveGrace = 30 * time.Second
)

// endpoint is the door for assistants, at whatever address the registry gives.
type endpoint struct {
	handler http.Handler
	log     *slog.Logger
	leaving sync.WaitGroup

	mu      sync.Mutex
	wanted  string
	address string // as bound, which differs from wanted for port 0
	server  *http.Server
	err     error
	retry   *time.Timer
	closed  bool
	former  []*http.Server
}

func listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1" // whatever the hosts file says
	}
	if ip, _ := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return nil, errors.New("it is not a loopback address")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // without the address, which callers give
	}
	return listener, err
}

func serve(listener net.Listener, handler http.Handler, log *slog.Logger) *http.Server {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn)}
	go func() { _ = server.Serve(listener) }() // it ends only when it is shut down
	return server
}

func shutDown(server *http.Server, grace time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	_ = server.Shutdown(ctx)
	_ = server.Close()
}

// listenOn moves the endpoint. If the address is taken, the old one stays open
// and the new one is tried until it is free; then changed is called.
func (e *endpoint) listenOn(wanted string, changed func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed || wanted == e.wanted && e.err == nil {
		return
	}
	if e.retry != nil {
		e.retry.Stop()
	}
	repeated := wanted == e.wanted
	if e.wanted, e.err = wanted, nil; wanted == e.address {
		return
	}
	listener, err := listen(wanted)
	if err != nil {
		e.err = fmt.Errorf("cannot listen on %s (%w). Stop the program that has this port, or change listen under [endpoint]", wanted, err)
		if !repeated {
			e.log.Error(e.err.Error())
		}
		e.retry = time.AfterFunc(listenRetry, func() { e.tryAgain(wanted, changed) })
		return
	}
	e.leave()
	e.server, e.address = serve(listener, e.handler, e.log), listener.Addr().String()
}

// available says why the endpoint could not move to an address.
func (e *endpoint) available(address string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if address == e.wanted || address == e.address {
		return nil
	}
	listener, err := listen(address)
	if err != nil {
		return fmt.Errorf("cannot listen on %s (%w); choose another port", address, err)
	}
	return listener.Close()
}

func (e *endpoint) tryAgain(wanted string, changed func()) {
	e.mu.Lock()
	current := e.wanted == wanted
	e.mu.Unlock()
	if current {
		e.listenOn(wanted, changed)
		if _, err := e.state(); err == nil {
			changed()
		}
	}
}

// leave stops accepting at the present address, and lets its requests finish.
func (e *endpoint) leave() {
	if old := e.server; old != nil {
		e.former = append(e.former, old)
		stopped := make(chan struct{})
		old.RegisterOnShutdown(sync.OnceFunc(func() { close(stopped) }))
		e.leaving.Go(func() { shutDown(old, moveGrace) })
		<-stopped
	}
	e.server, e.address = nil, ""
}

// state returns the endpoint's URL, and why it does not listen where it should.
func (e *endpoint) state() (url string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.address != "":
		return "http://" + e.address + "/mcp", e.err
	case e.wanted != "":
		return "http://" + e.wanted + "/mcp", e.err
	}
	return "", errors.New("the endpoint stays closed until the registry has been mended")
}

func (e *endpoint) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	e.leave()
}

// wait follows close, once the gateway has ended its streams.
func (e *endpoint) wait() {
	for _, server := range e.former {
		shutDown(server, time.Second)
	}
	e.leaving.Wait()
}
