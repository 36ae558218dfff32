package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const loginLimit = 10 * time.Minute

// ErrNeedsClient means that the authorization server does not let Perch register itself.
var ErrNeedsClient = errors.New("this server offers no client registration: " +
	"set oauth.client_id to a client that you have registered with it, or give it a token under headers, as Authorization")

// Login hands show the address that the person must visit, and returns once the tokens are kept.
func (s *Session) Login(ctx context.Context, show func(url string) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, loginLimit, errors.New("nobody finished the sign-in within 10 minutes: start it again"))
	defer cancel()
	if err := s.inTurn(ctx, s.load); err != nil && !errors.Is(err, errUnreadable) {
		return fmt.Errorf("%w; unlock it and try again", err)
	}
	asked := cmp.Or(s.challenge.Load(), &challenge{})
	found, err := s.discover(ctx, asked.metadataURL)
	if err != nil {
		return err
	}
	granted, err := s.grantedBy(found.issuer)
	if err != nil {
		return err
	}
	back, err := listenForRedirect(s.settings.RedirectPort, show)
	if err != nil {
		return err
	}
	defer back.close()

	var earned *record
	config := s.handlerConfig(found, back)
	config.ScopeFilter = func(offered []string) []string {
		if len(asked.scopes)+len(s.settings.Scopes) > 0 {
			offered = nil
		}
		return union(offered, s.settings.Scopes, asked.scopes, granted)
	}
	config.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		earned = s.newRecord(found, client).with(token)
		return oauth2.StaticTokenSource(token), nil
	}
	if err := authorize(ctx, config, found); err != nil {
		return err
	}
	return s.inTurn(context.WithoutCancel(ctx), func(ctx context.Context) error {
		s.keep(ctx, earned)
		s.challenge.Store(&challenge{metadataURL: asked.metadataURL})
		return nil
	})
}

// grantedBy returns the scopes that an issuer gave before. It refuses to show a configured client to a new issuer.
func (s *Session) grantedBy(issuer string) ([]string, error) {
	switch old := s.held(); {
	case strings.TrimSuffix(old.Issuer, "/") == strings.TrimSuffix(issuer, "/"):
		return old.Scopes, nil
	case old.Issuer != "" && s.settings.ClientID != "":
		return nil, fmt.Errorf("oauth.client_id belongs to %q, but the server now names %q: if you trust that, run `perch logout %s` and sign in again",
			old.Issuer, issuer, quoted(s.name))
	}
	return nil, nil
}

func (s *Session) handlerConfig(found discovery, back *redirect) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: back.url, AuthorizationCodeFetcher: back.fetch, Client: s.all.client,
		RequestRefreshToken: true, AcceptUnadvertisedIss: true,
	}
	if s.settings.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: s.settings.ClientID, Issuer: found.issuer}
		if s.settings.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: s.settings.ClientSecret}
		}
		return config
	}
	if s.settings.ClientMetadataURL != "" {
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: s.settings.ClientMetadataURL}
	}
	config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
		ClientName: "Perch", RedirectURIs: []string{back.url}, TokenEndpointAuthMethod: "none",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}}
	return config
}

func (s *Session) newRecord(found discovery, client *oauth2.Config) record {
	r := record{
		Version: recordVersion, Server: s.server, Resource: found.resource, Issuer: found.issuer,
		TokenURL: client.Endpoint.TokenURL, ClientID: client.ClientID, Scopes: client.Scopes,
		BasicAuth: client.ClientSecret != "" && client.Endpoint.AuthStyle != oauth2.AuthStyleInParams,
	}
	if s.settings.ClientID == "" {
		r.ClientSecret = client.ClientSecret
	}
	return r
}

// authorize runs the SDK's flow, which starts from a refused request.
func authorize(ctx context.Context, config *auth.AuthorizationCodeHandlerConfig, found discovery) error {
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, found.resource, nil)
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{}, Body: http.NoBody}
	if found.metadataURL != "" {
		refusal.Header.Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", found.metadataURL))
	}
	// The SDK has no error values for these.
	switch err := handler.Authorize(ctx, req, refusal); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case strings.HasPrefix(err.Error(), "no configured client registration"):
		return ErrNeedsClient
	case strings.HasPrefix(err.Error(), "failed to register client"):
		return fmt.Errorf("%w (%.300s)", ErrNeedsClient, err.Error())
	default:
		return fmt.Errorf("the sign-in failed: %.600s", err.Error())
	}
}
