package control

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
)

// ErrNotRunning means that no daemon answers for this home.
var ErrNotRunning = errors.New("the Perch daemon is not running")

// Client reaches the daemon of one home. It reads the address anew for every
// request, so it outlives restarts of the daemon.
type Client struct {
	addressFile string
	http        *http.Client
}

// NewClient returns a client of the daemon that writes addressFile.
func NewClient(addressFile string) *Client {
	// A transport of its own, because the default one obeys proxy variables.
	return &Client{addressFile, &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
}

// Status returns what the daemon observes now.
func (c *Client) Status(ctx context.Context) (Status, error) {
	return fetch[Status](ctx, c, http.MethodGet, "/status", nil)
}

// Usage makes the daemon collect its garbage, and returns what it still holds.
func (c *Client) Usage(ctx context.Context) (Usage, error) {
	return fetch[Usage](ctx, c, http.MethodGet, "/usage", nil)
}

// Watch reports the status now and after every change, until the context ends
// or the daemon goes away. It always returns an error.
func (c *Client) Watch(ctx context.Context, changed func(Status)) error {
	if err := stream(ctx, c, http.MethodGet, "/watch", nil, changed); err != nil {
		return err
	}
	return ErrNotRunning
}

// Reload makes the daemon read its files now, and returns the status after it.
func (c *Client) Reload(ctx context.Context) (Status, error) {
	return fetch[Status](ctx, c, http.MethodPost, "/reload", nil)
}

// Stop ends the daemon. It returns once every server has been stopped and a
// new daemon could start.
func (c *Client) Stop(ctx context.Context) error {
	return c.post(ctx, "/stop", nil)
}

// SetEnabled switches a server on or off in the registry.
func (c *Client) SetEnabled(ctx context.Context, server string, enabled bool) error {
	return c.post(ctx, serverPath("/enabled", server), enabled)
}

// Restart stops a server and starts it again. It returns once the start has
// succeeded, or with the reason why it has not.
func (c *Client) Restart(ctx context.Context, server string) error {
	return c.post(ctx, serverPath("/restart", server), nil)
}

// Tools lists a server's tools or, if server is empty, those of every enabled one.
func (c *Client) Tools(ctx context.Context, server string) ([]Tool, error) {
	return fetch[[]Tool](ctx, c, http.MethodGet, serverPath("/tools", server), nil)
}

// Logs reports a server's last lines, oldest first and in batches. With
// follow it goes on until the context ends or the daemon goes away.
func (c *Client) Logs(ctx context.Context, server string, last int, follow bool, batch func([]LogLine)) error {
	path := serverPath("/logs", server) + "&last=" + strconv.Itoa(last) + "&follow=" + strconv.FormatBool(follow)
	return stream(ctx, c, http.MethodGet, path, nil, batch)
}

// Call runs a tool and returns its result as the server gave it. Ending the
// context cancels the call. progress may be nil.
func (c *Client) Call(ctx context.Context, server string, call Call, progress func(Progress)) (json.RawMessage, error) {
	last := CallEvent{Error: "the daemon stopped before the call ended"}
	err := stream(ctx, c, http.MethodPost, serverPath("/call", server), call, func(event CallEvent) {
		if event.Progress == nil {
			last = event
		} else if progress != nil {
			progress(*event.Progress)
		}
	})
	if err == nil && last.Error != "" {
		err = errors.New(last.Error)
	}
	return last.Result, err
}

// serverPath puts the name in the query, where "." and ".." are only names.
func serverPath(path, server string) string {
	return path + "?server=" + url.QueryEscape(server)
}
