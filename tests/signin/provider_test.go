package signin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// provider is an MCP server with its own authorization server, whose refresh tokens work once.
type provider struct {
	url string

	mu               sync.Mutex
	noRegistration   bool
	resource, issuer string // in the server's metadata, if not the usual
	asked            url.Values
	access, refresh  string
	secret           string // that the client last showed
	refreshes        int
}

type object = map[string]any

func newProvider(t *testing.T) *provider {
	p, routes := &provider{}, http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request) (int, object){
		"/.well-known/oauth-protected-resource/mcp": p.resourceMetadata,
		"/.well-known/oauth-authorization-server":   p.issuerMetadata,
		"/token":    p.token,
		"/register": func(*http.Request) (int, object) { return http.StatusCreated, object{"client_id": "dynamic"} },
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			p.with(func() {
				status, body := handle(req)
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(status)
				_ = json.NewEncoder(w).Encode(body)
			})
		})
	}
	routes.HandleFunc("/authorize", func(w http.ResponseWriter, req *http.Request) {
		asked := req.URL.Query()
		p.with(func() { p.asked = asked })
		http.Redirect(w, req, asked.Get("redirect_uri")+"?code=granted&state="+asked.Get("state"), http.StatusFound)
	})
	server := mcp.NewServer(&mcp.Implementation{Name: "docs", Version: "1"}, nil)
	for _, name := range []string{"read", "erase"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}, nil, nil
		})
	}
	routes.Handle("/mcp", p.guard(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})))
	listener := httptest.NewServer(routes)
	t.Cleanup(listener.Close)
	p.with(func() { p.url = listener.URL })
	return p
}

func (p *provider) with(use func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	use()
}

func (p *provider) entry(lines ...string) string {
	return fmt.Sprintf("[servers.docs]\nurl = %q\n%s\n", p.url+"/mcp", strings.Join(lines, "\n"))
}

func (p *provider) resourceMetadata(*http.Request) (int, object) {
	return http.StatusOK, object{"resource": cmp.Or(p.resource, p.url+"/mcp"), "authorization_servers": []string{cmp.Or(p.issuer, p.url)}}
}

func (p *provider) issuerMetadata(*http.Request) (int, object) {
	metadata := object{
		"issuer": p.url, "authorization_endpoint": p.url + "/authorize", "token_endpoint": p.url + "/token",
		"code_challenge_methods_supported": []string{"S256"},
	}
	if !p.noRegistration {
		metadata["registration_endpoint"] = p.url + "/register"
	}
	return http.StatusOK, metadata
}

func (p *provider) token(req *http.Request) (int, object) {
	good := oauth2.S256ChallengeFromVerifier(req.FormValue("code_verifier")) == p.asked.Get("code_challenge")
	if req.FormValue("grant_type") == "refresh_token" {
		p.refreshes++
		good = req.FormValue("refresh_token") == p.refresh
	}
	if !good || req.FormValue("resource") != cmp.Or(p.resource, p.url+"/mcp") {
		return http.StatusBadRequest, object{"error": "invalid_grant"}
	}
	_, p.secret, _ = req.BasicAuth()
	p.access, p.refresh = strings.Repeat(rand.Text(), 200), rand.Text()
	return http.StatusOK, object{"access_token": p.access, "refresh_token": p.refresh, "token_type": "Bearer", "expires_in": 3600}
}

func (p *provider) guard(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		req.Body = io.NopCloser(bytes.NewReader(body))
		var access, scopes string
		p.with(func() { access, scopes = p.access, p.asked.Get("scope") })
		switch {
		case access == "" || req.Header.Get("Authorization") != "Bearer "+access:
			w.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
			w.WriteHeader(http.StatusUnauthorized)
		case bytes.Contains(body, []byte(`"erase"`)) && !strings.Contains(scopes, "write"):
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write"`)
			w.WriteHeader(http.StatusForbidden)
		default:
			next.ServeHTTP(w, req)
		}
	}
}
