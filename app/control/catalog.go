package control

import (
	"context"
	"net/http"
	"time"

	"perch/registry"
)

// CatalogQuery asks for the catalog's entries that match a text.
type CatalogQuery struct {
	Text    string `json:"text"`    // empty matches every entry
	Limit   int    `json:"limit"`   // 0 is the default
	Refresh bool   `json:"refresh"` // read the catalog anew, however young the cache is
}

// CatalogResults are the best matches, and where they come from.
type CatalogResults struct {
	Entries   []CatalogEntry `json:"entries"`
	Matches   int            `json:"matches"` // also those past the limit
	Source    string         `json:"source"`  // the catalog's base URL
	FetchedAt time.Time      `json:"fetched_at"`
	// Offline says why the catalog could not be read, when the cache stands in for it.
	Offline string `json:"offline,omitempty"`
	// Partial says that the catalog has more pages than Perch follows.
	Partial bool `json:"partial,omitempty"`
}

// CatalogEntry is the latest version of a published server.
type CatalogEntry struct {
	Name        string `json:"name"` // such as com.example/notes
	Title       string `json:"title"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Website     string `json:"website"` // an http or https URL, or empty
	Deprecated  bool   `json:"deprecated"`
	Ways        []Way  `json:"ways"` // those that Perch can use come first
}

// Way is one of the packages or remotes of an entry.
type Way struct {
	ID          string `json:"id"`                    // its kind, with a number if there are several: "npm", "remote-2"
	Kind        string `json:"kind"`                  // "npm", "pypi", "oci", "mcpb", "remote", or one that Perch cannot use
	Target      string `json:"target"`                // the package, image or URL
	Unsupported string `json:"unsupported,omitempty"` // why Perch cannot use it
}

// SearchCatalog reads the catalog if the cache is old, and searches it.
func (c *Client) SearchCatalog(ctx context.Context, query CatalogQuery) (CatalogResults, error) {
	return fetch[CatalogResults](ctx, c, http.MethodPost, "/catalog", query)
}

// SetCatalog changes the registry's [catalog].
func (c *Client) SetCatalog(ctx context.Context, settings registry.Catalog) error {
	return c.post(ctx, "/catalog/settings", settings)
}
