package daemon

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/natefinch/atomic"

	"perch/app/control"
	"perch/app/internal/gateway"
	"perch/registry"
	"perch/supervisor"
	"perch/transport"
)

// slowWatcher is how long a client may take over one write before it is dropped.
const slowWatcher = 10 * time.Second

// serveControl opens the control API, and says where in a file that only the owner can read.
func (d *daemon) serveControl() (*http.Server, error) {
	listener, err := listen("127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("opening the control API: %w", err)
	}
	address := control.Address{Version: control.AddressFormat, Host: listener.Addr().String(), Secret: rand.Text() + rand.Text()}
	routes := http.NewServeMux()
	handlers := d.controlRoutes()
	for _, f := range d.features {
		maps.Copy(handlers, f.routes)
	}
	for pattern, handle := range handlers {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			x := &exchange{daemon: d, w: w, req: req}
			if err := handle(x); err != nil && !x.answered {
				w.WriteHeader(http.StatusUnprocessableEntity)
				_ = x.send(refusal(err)) // a client that has left needs no reason
			}
		})
	}
	server := serve(listener, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		given := []byte(req.Header.Get("Authorization"))
		if !gateway.IsLocal(req) || req.Header.Get("Origin") != "" || subtle.ConstantTimeCompare(given, []byte("Bearer "+address.Secret)) != 1 {
			http.Error(w, "this port is for Perch's own programs", http.StatusForbidden)
			return
		}
		w.Header().Set("Perch-Control", d.options.Version)
		routes.ServeHTTP(w, req)
		d.lull.noteWork()
	}), d.log)

	data, err := json.Marshal(address)
	if err == nil {
		err = atomic.WriteFile(d.options.Home.Control(), bytes.NewReader(data))
	}
	return server, err
}

func refusal(err error) control.Refusal {
	return control.Refusal{Message: err.Error(), Changed: errors.Is(err, registry.ErrChanged), Problems: problems(err)}
}

// problems gathers the registry's faults from an error that may join several.
func problems(err error) (found []registry.Problem) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // only this level is meant
		for _, one := range joined.Unwrap() {
			found = append(found, problems(one)...)
		}
	} else if problem, ok := errors.AsType[*registry.Problem](err); ok {
		found = append(found, *problem)
	}
	return found
}

// exchange is one request to the control API.
type exchange struct {
	daemon   *daemon
	w        http.ResponseWriter
	req      *http.Request
	answered bool
}

func (x *exchange) receive(value any) error {
	body, err := transport.ReadBody(x.req.Body, x.req.ContentLength)
	if err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, x.req.Body) // only after its end is a client that leaves noticed
	return json.Unmarshal(body, value)
}

// send writes one value of the answer, which may have several.
func (x *exchange) send(value any) error {
	x.answered = true
	controller := http.NewResponseController(x.w)
	_ = controller.SetWriteDeadline(time.Now().Add(slowWatcher))
	encoder := json.NewEncoder(x.w)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	if err := controller.Flush(); err != nil {
		return err
	}
	return controller.SetWriteDeadline(time.Time{})
}

// server returns the server that the request names.
func (x *exchange) server() (*supervisor.Server, error) {
	name := x.req.URL.Query().Get("server")
	if server := x.daemon.supervisor.Server(name); server != nil {
		return server, nil
	}
	return nil, fmt.Errorf("there is no server named %q; `perch status` lists them", name)
}
