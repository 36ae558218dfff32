// Package catalog searches the servers that are published in an MCP Registry
// API, and turns an entry into a server. It uses the network only when called.
package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"perch/app/control"
)

const (
	defaultLimit = 20
	maxLimit     = 1000
	maxQuery     = 1000 // bytes

	// freshFor is how often the API's makers ask to be read at the most.
	freshFor = time.Hour
	// rereadAfter bounds the life of an entry that went without a trace among the changes.
	rereadAfter = 7 * 24 * time.Hour
)

// Catalog is one registry and its cache. It keeps no entry in memory.
type Catalog struct {
	base   string
	file   string
	bounds bounds
}

// New touches neither the disk nor the network.
func New(baseURL, cacheDir string) *Catalog {
	// People also paste the address of the list.
	base := strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(baseURL, "/"), apiPath), "/v0.1")
	sum := sha256.Sum256([]byte(base))
	return &Catalog{base, filepath.Join(cacheDir, fmt.Sprintf("%x.jsonl", sum[:8])), bounds{maxPages, maxPageBytes, maxBytes}}
}

// source is the base URL without a password.
func (c *Catalog) source() string {
	if u, err := url.Parse(c.base); err == nil {
		return u.Redacted()
	}
	return c.base
}

// refreshes lets searches that come during a read share it.
var refreshes singleflight.Group

// Search reads the catalog if the cache is missing or old, and returns the best matches.
func (c *Catalog) Search(ctx context.Context, query control.CatalogQuery) (control.CatalogResults, error) {
	if len(query.Text) > maxQuery {
		return control.CatalogResults{}, fmt.Errorf("the text to search for is longer than %d bytes: give a few words", maxQuery)
	}
	results, err := c.search(ctx, query)
	if errors.Is(err, errDamaged) {
		c.discard()
		return c.search(ctx, query)
	}
	return results, err
}

func (c *Catalog) search(ctx context.Context, query control.CatalogQuery) (control.CatalogResults, error) {
	results := control.CatalogResults{Source: c.source()}
	var failure error
	if query.Refresh || !c.isFresh() {
		_, failure, _ = refreshes.Do(fmt.Sprint(c.file, query.Refresh), func() (any, error) { return nil, c.refresh(ctx, query.Refresh) })
	}
	if ctx.Err() != nil {
		return results, ctx.Err()
	}
	cache, err := c.open()
	if err != nil {
		return results, c.unreadable(cmp.Or(failure, err))
	}
	defer cache.Close()
	if failure != nil {
		results.Offline = failure.Error()
	}
	results.FetchedAt, results.Partial = cache.FetchedAt, cache.Partial
	results.Entries, results.Matches, err = cache.best(query.Text, min(cmp.Or(max(query.Limit, 0), defaultLimit), maxLimit))
	return results, err
}

func (c *Catalog) unreadable(cause error) error {
	if errors.As(cause, new(saveError)) {
		return cause
	}
	if errors.Is(cause, io.EOF) {
		cause = errors.New("it closed the connection")
	}
	return fmt.Errorf("cannot read the catalog at %s: %w. Check the network, and the catalog's address in Settings or under [catalog]", c.source(), cause)
}

// Recipe returns one way to run an entry; with no wayID, the first. It uses
// the network only for an entry that is not in the cache.
func (c *Catalog) Recipe(ctx context.Context, entryName, wayID string) (*Recipe, error) {
	if !isEntryName(entryName) {
		return nil, fmt.Errorf("%.200q is not the name of a catalog entry, such as com.example/notes: `perch search` finds them", entryName)
	}
	e, cached := c.cached(entryName)
	if !cached {
		var err error
		if e, err = c.fetchOne(ctx, entryName); err != nil {
			return nil, err
		}
	}
	var ids []string
	for _, w := range e.ways() {
		switch {
		case wayID != "" && wayID != w.ID:
			ids = append(ids, w.ID)
		case w.Unsupported != "":
			return nil, fmt.Errorf("cannot use %s as %s: %s", e.Name, w.ID, w.Unsupported)
		default:
			return newRecipe(e, w), nil
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s lists no package and no URL: follow its own instructions, and use `perch add`", e.Name)
	}
	return nil, fmt.Errorf("%s cannot be had as %q: choose one of %s", e.Name, wayID, strings.Join(ids, ", "))
}
