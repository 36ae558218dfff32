package registry

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// OAuth is what cannot be discovered about signing in to a server.
type OAuth struct {
	ClientID, ClientSecret string
	ClientMetadataURL      string
	Scopes                 []string
	RedirectPort           int // 0 is any free one
}

func (o *OAuth) keys() []key {
	return []key{
		{"client_id", textField{&o.ClientID, checkValue}, 0},
		{"client_secret", textField{&o.ClientSecret, checkValue}, 0},
		{"client_metadata_url", textField{&o.ClientMetadataURL, checkMetadataURL}, 0},
		{"scopes", listField{&o.Scopes, checkScope}, 0},
		{"redirect_port", countField{&o.RedirectPort}, 0},
	}
}

// Expand fills in the references of ClientID and ClientSecret.
func (o OAuth) Expand(from Sources) (OAuth, error) {
	e := expander{Sources: from}
	o.ClientID = e.expand("oauth.client_id", o.ClientID, nil)
	o.ClientSecret = e.expand("oauth.client_secret", o.ClientSecret, nil)
	return o, e.err
}

func checkMetadataURL(text string) error {
	if u, err := url.Parse(text); text != "" && (err != nil || u.Scheme != "https" || u.Host == "" || len(u.Path) < 2) {
		return errors.New(`not an https address with a path: write it like "https://example.com/client.json"`)
	}
	return checkText(text)
}

func checkScope(scope string) error {
	if scope == "" || strings.ContainsAny(scope, ` "\`) || hasControl(scope) {
		return errors.New(`not one scope: write each in its own quotes, like ["read", "write"]`)
	}
	return checkText(scope)
}

// oauthField is a table with keys of its own. It is also its own value.
type oauthField struct{ target *OAuth }

func (f oauthField) read(d *document, n *node) error {
	if n.kind != unstable.Table {
		return errors.New(`expected a table: write it like { client_id = "..." }`)
	}
	for _, k := range f.target.keys() {
		if child := n.child(k.name); child != nil {
			if err := k.field.read(d, child); err != nil {
				return partError{fmt.Errorf("%s: %w", k.name, err), child}
			}
		}
	}
	return nil
}

func (f oauthField) check() error {
	for _, k := range f.target.keys() {
		if err := k.field.check(); err != nil {
			return fmt.Errorf("%s: %w", k.name, err)
		}
	}
	switch {
	case f.target.RedirectPort > 65535:
		return errors.New("redirect_port: write a port up to 65535, or 0 for any")
	case f.target.ClientSecret != "" && f.target.ClientID == "":
		return errors.New("client_secret needs a client_id: add it")
	}
	return nil
}

func (f oauthField) value() value { return f }

func (f oauthField) toml() string {
	var settings []setting
	defaults := new(OAuth).keys()
	for i, k := range f.target.keys() {
		if !k.equal(defaults[i]) {
			settings = append(settings, setting{k.name, k.field.value()})
		}
	}
	return inBraces(settings)
}

// setOAuth changes the keys that differ in the existing table at path.
func (d *document) setOAuth(path []string, want *OAuth) error {
	var old OAuth
	if err := (oauthField{&old}).read(d, d.find(path...)); err != nil {
		return err
	}
	return d.setKeys(slices.Clip(path), old.keys(), want.keys(), new(OAuth).keys())
}

func (r *reader) warnOfUnknownOAuth(server string, table *node) {
	var names []string
	for _, k := range new(OAuth).keys() {
		names = append(names, k.name)
	}
	if table != nil {
		r.warnOfUnknown(server, table, names)
	}
}
