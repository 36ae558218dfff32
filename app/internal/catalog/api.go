package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	apiPath = "/v0.1/servers"

	maxPages     = 1000 // of 100 entries
	maxPageBytes = 8 << 20
	maxBytes     = 256 << 20
	maxRowBytes  = 256 << 10

	pagePatience = 30 * time.Second
	readPatience = 15 * time.Minute
	// overlap is asked for twice, since an answer may come from a cache on the way.
	overlap = 10 * time.Minute
)

type bounds struct{ pages, pageBytes, bytes int }

type page struct {
	Servers  []json.RawMessage `json:"servers"`
	Metadata *struct {
		NextCursor string `json:"nextCursor"`
	} `json:"metadata"`
}

var errNotTheAPI = errors.New("its answer is not that of an MCP Registry API")

// refusal is an answer other than 200.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	return fmt.Sprintf("it answered %d %s", r.status, http.StatusText(r.status))
}

// get returns an answer, and when it was given by the catalog's own clock.
func (c *Catalog) get(ctx context.Context, path string) (body []byte, at time.Time, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+apiPath+path, nil)
	if err != nil {
		return nil, at, errors.Unwrap(err) // without the URL, which may hold a password
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "perch")
	response, err := (&http.Client{Timeout: pagePatience}).Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok && failed.Timeout() {
		return nil, at, errors.New("it did not answer in time")
	} else if ok {
		return nil, at, failed.Err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, at, &refusal{response.StatusCode, time.Duration(min(max(seconds, 1), 30)) * time.Second}
	}
	if at, err = http.ParseTime(response.Header.Get("Date")); err != nil {
		at = time.Now()
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, int64(c.bounds.pageBytes)+1))
	if len(body) > c.bounds.pageBytes {
		err = fmt.Errorf("one answer is larger than %s", humanize.IBytes(uint64(c.bounds.pageBytes)))
	}
	return body, at, err
}

// getPatiently is for later pages, where giving up would waste all those before.
func (c *Catalog) getPatiently(ctx context.Context, path string) ([]byte, error) {
	for tries := 1; ; tries++ {
		body, _, err := c.get(ctx, path)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || tries == 3 || refused.status != http.StatusTooManyRequests && refused.status < http.StatusInternalServerError {
			return body, err
		}
		select {
		case <-time.After(refused.retryAfter):
		case <-ctx.Done():
			return nil, err
		}
	}
}

// fetchAll passes on the latest version of every entry, or of those changed
// since a time. It returns the time to give for the next changes.
func (c *Catalog) fetchAll(ctx context.Context, since time.Time, each func(row) error) (next time.Time, partial bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	query := url.Values{"limit": {"100"}, "version": {"latest"}}
	if !since.IsZero() {
		query.Set("updated_since", since.UTC().Format(time.RFC3339))
	}
	body, began, err := c.get(ctx, "?"+query.Encode())
	next = began.Add(-overlap)
	followed, size := map[string]bool{}, 0
	for err == nil {
		var p page
		if json.Unmarshal(body, &p) != nil || p.Servers == nil && p.Metadata == nil {
			return next, false, errNotTheAPI
		}
		for _, raw := range p.Servers {
			var r row
			if len(raw) > maxRowBytes || json.Unmarshal(raw, &r) != nil || !isEntryName(r.Server.Name) {
				continue // one publisher's mistake
			}
			if latest := r.Meta.Official.IsLatest; latest == nil || *latest {
				if err := each(r); err != nil {
					return next, false, err
				}
			}
		}
		if p.Metadata == nil || p.Metadata.NextCursor == "" {
			return next, false, nil
		}
		cursor := p.Metadata.NextCursor
		if size += len(body); followed[cursor] || len(followed)+1 >= c.bounds.pages || size >= c.bounds.bytes {
			return next, true, nil
		}
		followed[cursor] = true
		query.Set("cursor", cursor)
		body, err = c.getPatiently(ctx, "?"+query.Encode())
	}
	return next, false, err
}

func (c *Catalog) fetchOne(ctx context.Context, name string) (entry, error) {
	body, _, err := c.get(ctx, "/"+url.PathEscape(name)+"/versions/latest")
	if refused, ok := errors.AsType[*refusal](err); ok && refused.status == http.StatusNotFound {
		return entry{}, fmt.Errorf("the catalog at %s has no entry named %s: `perch search` finds the names", c.source(), name)
	}
	var r row
	switch {
	case err != nil:
		return entry{}, c.unreadable(err)
	case len(body) > maxRowBytes || json.Unmarshal(body, &r) != nil || r.Server.Name != name:
		return entry{}, fmt.Errorf("the catalog's entry for %s is malformed or too large: tell its publisher, or use `perch add`", name)
	case r.deleted():
		return entry{}, fmt.Errorf("%s was deleted from the catalog, as spam and malware are: choose another", name)
	}
	return r.entry(), nil
}
