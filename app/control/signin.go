package control

import (
	"context"
	"net/http"
)

// LoginEvent is one step of a sign-in. Exactly one field is set.
type LoginEvent struct {
	URL  string `json:"url,omitempty"` // for the person to open
	Done bool   `json:"done,omitempty"`
	// Failure has Code "needs_client" where the server offers no registration.
	Failure *Refusal `json:"failure,omitempty"`
}

// Login signs in to a server. It hands open the http or https address that the person
// must visit, and returns when they have. The daemon itself opens no browser.
func (c *Client) Login(ctx context.Context, server string, open func(url string)) error {
	outcome := ErrNotRunning
	err := stream(ctx, c, http.MethodPost, serverPath("/login", server), nil, func(event LoginEvent) {
		switch {
		case event.URL != "":
			open(event.URL)
		case event.Failure != nil:
			outcome = event.Failure
		case event.Done:
			outcome = nil
		}
	})
	if err != nil {
		return err
	}
	return outcome
}

// Logout forgets a server's tokens.
func (c *Client) Logout(ctx context.Context, server string) error {
	return c.post(ctx, serverPath("/logout", server), nil)
}
