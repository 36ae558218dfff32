// Package control is how the tray and the command line talk to the daemon:
// the types of the control API, and its client.
//
// The API listens on a loopback port of its own. Its address and secret are in
// a file that only the owner can read; assistants' tokens do not open it.
package control

import (
	"context"
	"errors"
	"net/http"
	"net/url"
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

// serverPath puts the name in the query, where "." and ".." are only names.
func serverPath(path, server string) string {
	return path + "?server=" + url.QueryEscape(server)
}
