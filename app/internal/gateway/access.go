package gateway

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"perch/app/internal/tokens"
	"perch/registry"
)

// access is who may use the endpoint, and how.
type access struct {
	endpoint   registry.Endpoint
	assistants *tokens.Set
	byName     map[string]*assistant
	profiles   map[string]*selection
	grants     map[string]*grant // by token; "" under auth = "none"
}

// grant is the right that one token gives. Streams end with it.
type grant struct {
	assistant string
	life      context.Context
	revoke    context.CancelFunc
}

func newAccess(life context.Context, old *access, reg *registry.Registry, assistants *tokens.Set) (a *access, reselected map[*selection]bool) {
	if old == nil {
		old = &access{}
	}
	a = &access{reg.Endpoint, assistants, map[string]*assistant{}, map[string]*selection{}, map[string]*grant{}}
	reselected = a.follow(life, old, reg.Profiles, assistants.Assistants)
	admit := func(token, assistant string) {
		if old.grants[token] != nil && old.grants[token].assistant == assistant {
			a.grants[token] = old.grants[token]
			return
		}
		granted := &grant{assistant: assistant}
		granted.life, granted.revoke = context.WithCancel(life)
		a.grants[token] = granted
	}
	for _, assistant := range assistants.Assistants {
		if assistant.Token != "" {
			admit(assistant.Token, assistant.Name)
		}
	}
	if reg.Endpoint.Auth == registry.AuthNone {
		admit("", tokens.Default)
	}
	for token, granted := range old.grants {
		if a.grants[token] != granted {
			granted.revoke()
		}
	}
	return a, reselected
}

// admit returns the grant that a request's token gives, or nil.
func (a *access) admit(req *http.Request) *grant {
	scheme, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	if holder := a.assistants.Holder(strings.TrimSpace(token)); holder != nil && strings.EqualFold(scheme, "Bearer") {
		return a.grants[holder.Token]
	}
	return a.grants[""]
}

// IsLocal reports whether a request names this computer, and comes from no web
// page elsewhere. A page can reach loopback, but cannot forge these two headers.
func IsLocal(req *http.Request) bool {
	for _, origin := range req.Header["Origin"] {
		if page, err := url.Parse(origin); err != nil || !isLoopback(page.Host) {
			return false
		}
	}
	return isLoopback(req.Host)
}

func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(host, "localhost")
}
