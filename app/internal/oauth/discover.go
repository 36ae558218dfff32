package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// discovery says who issues tokens for a server.
type discovery struct {
	metadataURL      string // "" for a server that has no metadata, and is its own issuer
	resource, issuer string
}

// discover comes before the SDK's own search, which does not say what it found,
// and takes metadata that is about another resource for none at all.
func (s *Session) discover(ctx context.Context, announced string) (discovery, error) {
	address, err := url.Parse(s.url)
	if err != nil {
		return discovery{}, errors.New("the server's URL is not valid")
	}
	origin, path := address.Scheme+"://"+address.Host, strings.TrimSuffix(address.EscapedPath(), "/")
	resources := slices.Compact([]string{origin + address.EscapedPath(), origin + path, origin + path + "/", origin, origin + "/", s.url})
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	var failure error
	for _, place := range slices.Compact([]string{announced, wellKnown + path, wellKnown}) {
		if place == "" {
			continue
		}
		for _, resource := range resources {
			metadata, err := oauthex.GetProtectedResourceMetadata(ctx, place, resource, s.all.client)
			if err == nil && len(metadata.AuthorizationServers) == 0 {
				return discovery{}, errors.New("the server's metadata names no authorization server: give it a token under headers")
			} else if err == nil {
				return discovery{place, resource, metadata.AuthorizationServers[0]}, nil
			}
			if !strings.Contains(err.Error(), "got metadata resource") {
				if place == announced {
					failure = fmt.Errorf("the server's OAuth metadata cannot be read: %w", err)
				}
				break
			}
			if resource == resources[0] {
				failure = fmt.Errorf("the server's OAuth metadata is for another address, so check its URL: %w", err)
			}
		}
	}
	return discovery{resource: resources[0], issuer: origin}, failure
}
