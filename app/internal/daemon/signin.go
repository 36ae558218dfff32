package daemon

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"perch/app/control"
	"perch/app/internal/oauth"
	"perch/registry"
	"perch/transport"
)

// signIn connects the OAuth accounts to the servers and the control API.
type signIn struct {
	*daemon
	accounts *oauth.Accounts
}

func (d *daemon) setSignInUp() (feature, error) {
	s := signIn{d, oauth.Open(oauth.Options{
		Vault: d.secrets.vault, Dir: filepath.Join(d.options.Home.State, "sign-ins"),
		Conceal: d.secrets.conceal, Changed: d.changes.notify, Log: d.log,
	})}
	d.supervision.Prepare = s.prepare
	return feature{
		routes:   map[string]func(*exchange) error{"POST /v1/login": s.postLogin, "POST /v1/logout": s.postLogout},
		describe: s.describe,
		close:    s.accounts.Close,
	}, nil
}

func hasOwnAuthorization(entry registry.Server) bool {
	for name := range entry.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

func (s signIn) session(entry registry.Server, url string) (*oauth.Session, error) {
	settings, err := entry.OAuth.Expand(s.supervision.Sources)
	if err != nil {
		return nil, err
	}
	return s.accounts.Session(entry, url, settings), nil
}

func (s signIn) prepare(entry registry.Server, config *transport.Config) error {
	if config.URL == "" || hasOwnAuthorization(entry) {
		return nil
	}
	session, err := s.session(entry, config.URL)
	if err == nil {
		config.Authorizer = session
	}
	return err
}

func (s signIn) describe(status *control.Status) {
	for i := range status.Servers {
		if server := s.supervisor.Server(status.Servers[i].Name); server != nil {
			status.Servers[i].SignedIn = s.accounts.SignedIn(server.Settings())
		}
	}
}

func (s signIn) postLogin(x *exchange) error {
	err := s.login(x)
	if err == nil {
		return x.send(control.LoginEvent{Done: true})
	}
	failure := control.Refusal{Message: s.secrets.redact(err.Error())}
	if errors.Is(err, oauth.ErrNeedsClient) {
		failure.Code = "needs_client"
	}
	return x.send(control.LoginEvent{Failure: &failure})
}

func (s signIn) login(x *exchange) error {
	server, err := x.server()
	if err != nil {
		return err
	}
	entry, ctx := server.Settings(), x.req.Context()
	switch {
	case entry.URL == "":
		return fmt.Errorf("%s runs on this computer, so there is nothing to sign in to; give it a token under env", entry.Name)
	case hasOwnAuthorization(entry):
		return fmt.Errorf("%s has an Authorization header of its own; remove that to sign in instead", entry.Name)
	}
	config, err := entry.TransportConfig(s.supervision.Sources)
	if err != nil {
		return err
	}
	session, err := s.session(entry, config.URL)
	if err != nil {
		return err
	}
	if !session.Challenged() {
		_ = server.Restart(ctx) // its refusal says where to sign in, and for which scopes
	}
	if err := session.Login(ctx, func(url string) error { return x.send(control.LoginEvent{URL: url}) }); err != nil {
		return err
	}
	s.log.Info("signed in", "server", entry.Name)
	_ = server.Restart(ctx) // the sign-in is done, and the status says how the server fares
	return nil
}

func (s signIn) postLogout(x *exchange) error {
	found, err := s.accounts.Logout(x.req.Context(), x.req.URL.Query().Get("server"))
	if err != nil {
		return err
	}
	server, err := x.server()
	switch {
	case !found:
		return err
	case server != nil: // the tokens of a removed server can be forgotten too
		server.Retry()
	}
	return nil
}
