package oauth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

// redirect is where the browser comes back to, for one sign-in.
type redirect struct {
	listener net.Listener
	url      string
	show     func(url string) error
}

func listenForRedirect(port int, show func(string) error) (*redirect, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the browser: %w; end any other sign-in, or change oauth.redirect_port", err)
	}
	return &redirect{listener, "http://" + listener.Addr().String() + "/callback", show}, nil
}

func (r *redirect) close() { _ = r.listener.Close() }

// fetch shows the address, and waits for the answer that has its state.
func (r *redirect) fetch(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(args.URL)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("the server's sign-in page is not an http or https address")
	}
	states := address.Query()["state"] // ours comes last
	answers := make(chan url.Values, 1)
	server := &http.Server{Handler: receiver(states[len(states)-1], answers), ReadHeaderTimeout: patience}
	go func() { _ = server.Serve(r.listener) }() // it ends with the sign-in
	defer func() {
		// The browser gets its page, but a spare connection of its own is not waited for.
		ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(ctx)
		_ = server.Close()
	}()
	if err := r.show(args.URL); err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("access was not granted (%.60q): try again, and allow it", answer.Get("error"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}

func receiver(state string, answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		answer := req.URL.Query()
		if req.URL.Path != "/callback" || subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the sign-in that Perch is waiting for.", http.StatusBadRequest)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, "You can close this tab. Perch shows how the sign-in went.\n")
		select {
		case answers <- answer:
		default:
		}
	}
}
