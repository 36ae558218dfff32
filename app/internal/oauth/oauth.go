// Package oauth signs in to remote servers, and keeps their tokens fresh and stored.
package oauth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"perch/app/internal/secrets"
	"perch/registry"
)

// patience bounds one exchange with an authorization server or the vault.
const patience = 30 * time.Second

// Options are what Accounts needs of the daemon.
type Options struct {
	Vault secrets.Vault
	// Dir has an empty file for each record in the vault, so that a locked
	// keychain delays no server that was never signed in to.
	Dir     string
	Conceal func(value string)
	Changed func() // SignedIn may have changed
	Log     *slog.Logger
}

// Accounts holds the sign-ins of all servers.
type Accounts struct {
	Options
	client    *http.Client
	saveEvery time.Duration

	mu   sync.Mutex
	byID map[string]*account
}

// Open reads no token: each is loaded when its server first needs it.
func Open(options Options) *Accounts {
	all := &Accounts{
		Options: options, saveEvery: 15 * time.Second, byID: map[string]*account{},
		client: &http.Client{Timeout: patience, CheckRedirect: stayAtOrigin, Transport: http.DefaultTransport},
	}
	markers, _ := os.ReadDir(options.Dir) // there is no folder before the first sign-in
	for _, marker := range markers {
		all.account(marker.Name()).unread.Store(true)
	}
	return all
}

func stayAtOrigin(req *http.Request, via []*http.Request) error {
	if from := via[0].URL; req.URL.Scheme != from.Scheme || req.URL.Host != from.Host || len(via) > 5 {
		return fmt.Errorf("%s redirects to %s://%s, which Perch does not follow", from.Host, req.URL.Scheme, req.URL.Host)
	}
	return nil
}

func digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return fmt.Sprintf("%x", sum[:12])
}

// accountID differs for another URL or client, so that neither an edit nor a trial of one borrows the tokens.
func accountID(entry registry.Server) string {
	return digest(entry.Name) + "-" + digest(entry.URL, entry.OAuth.ClientID)
}

func (all *Accounts) account(id string) *account {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byID[id] == nil {
		all.byID[id] = &account{all: all, id: id, turn: make(chan struct{}, 1)}
	}
	return all.byID[id]
}

func (all *Accounts) withPrefix(prefix string) (found []*account) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for id, a := range all.byID {
		if strings.HasPrefix(id, prefix) {
			found = append(found, a)
		}
	}
	return found
}

// SignedIn reports whether there are tokens for a server. It never waits.
func (all *Accounts) SignedIn(entry registry.Server) bool {
	if entry.URL == "" {
		return false
	}
	a := all.account(accountID(entry))
	unread, held := a.unread.Load(), a.record.Load()
	return unread || held != nil && held.AccessToken != ""
}

// Logout forgets all that is stored under a server's name, and reports whether there was anything.
func (all *Accounts) Logout(ctx context.Context, name string) (found bool, err error) {
	for _, a := range all.withPrefix(digest(name)) {
		found = found || a.exists()
		err = errors.Join(err, a.inTurn(ctx, a.forget))
	}
	return found, err
}

// Close lets a refresh finish, and tries once more to store what is only in memory.
func (all *Accounts) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for _, a := range all.withPrefix("") {
		if err := a.inTurn(ctx, a.close); err != nil {
			all.Log.Warn("a sign-in could not be stored, and may have to be repeated", "error", err)
		}
	}
}

func (a *account) marker() string   { return filepath.Join(a.all.Dir, a.id) }
func (a *account) vaultKey() string { return "oauth-" + a.id }
