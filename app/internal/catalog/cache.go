package catalog

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"github.com/tidwall/gjson"
)

const (
	cacheFormat = 1
	// headerSize is the room for the first line, which is written last.
	headerSize = 256
)

var errDamaged = errors.New("the cache of the catalog is damaged: search again")

// header is the first line of the cache. Each other line is an entry, so a search needs little memory.
type header struct {
	Version   int       `json:"version"`
	FetchedAt time.Time `json:"fetched_at"`
	WholeAt   time.Time `json:"whole_at"` // when every entry was last read, not only the changes
	Since     time.Time `json:"since"`    // what to ask the changes from, by the catalog's clock
	Partial   bool      `json:"partial"`
	Entries   int       `json:"entries"`
}

type cache struct {
	header
	*os.File
}

func (c *Catalog) open() (*cache, error) {
	file, err := os.Open(c.file)
	if err != nil {
		return nil, err
	}
	opened := &cache{File: file}
	if json.NewDecoder(io.LimitReader(file, headerSize)).Decode(&opened.header) != nil || opened.Version != cacheFormat {
		_ = file.Close()
		return nil, errDamaged
	}
	return opened, nil
}

func (c *Catalog) discard() { _ = os.Remove(c.file) } // if it stays, the next search reports it

func (c *Catalog) header() header {
	cache, err := c.open()
	if err != nil {
		return header{}
	}
	defer cache.Close()
	return cache.header
}

func (c *Catalog) isFresh() bool { return isWithin(c.header().FetchedAt, freshFor) }

// isWithin is false for the future, which a clock that was set back leaves.
func isWithin(then time.Time, age time.Duration) bool {
	return time.Since(then) >= 0 && time.Since(then) < age
}

// scan passes on each entry's line, which is valid only during the call, and its place in the file.
func (c *cache) scan(each func(line []byte, offset int64)) error {
	lines := bufio.NewScanner(io.NewSectionReader(c, 0, 1<<62))
	lines.Buffer(make([]byte, 64<<10), 32*maxRowBytes) // escapes and empty fields lengthen a row
	var offset int64
	count := -1
	for ; lines.Scan(); count++ {
		line := lines.Bytes()
		if count >= 0 {
			if !gjson.ValidBytes(line) {
				return errDamaged
			}
			each(line, offset)
		}
		offset += int64(len(line)) + 1
	}
	if lines.Err() != nil || count != c.Entries {
		return errDamaged
	}
	return nil
}

func (c *cache) entryAt(offset int64) (e entry, err error) {
	if json.NewDecoder(io.NewSectionReader(c, offset, 1<<61)).Decode(&e) != nil {
		return e, errDamaged
	}
	return e, nil
}

func (c *Catalog) cached(name string) (e entry, found bool) {
	cache, err := c.open()
	if err != nil {
		return e, false
	}
	defer cache.Close()
	start := []byte(`{"name":"` + name + `"`) // a name needs no escapes
	_ = cache.scan(func(line []byte, _ int64) {
		found = found || bytes.HasPrefix(line, start) && json.Unmarshal(line, &e) == nil
	})
	return e, found
}

// refresh replaces the cache. A failure leaves the old one.
func (c *Catalog) refresh(ctx context.Context, whole bool) error {
	if err := os.MkdirAll(filepath.Dir(c.file), 0o700); err != nil {
		return unsaved(err)
	}
	lock := flock.New(c.file + ".lock") // `perch search` and the daemon share the cache
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return unsaved(err)
	}
	if !whole && c.isFresh() {
		return nil
	}
	file, err := os.OpenFile(c.file+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return unsaved(err)
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it is gone unless something failed
	defer file.Close()
	old := c.header()
	if whole || !isWithin(old.WholeAt, rereadAfter) {
		old = header{WholeAt: time.Now().UTC()}
	}
	if err := c.write(ctx, file, old); err != nil {
		return err
	}
	if err := errors.Join(file.Close(), atomic.ReplaceFile(file.Name(), c.file)); err != nil {
		return unsaved(err)
	}
	return nil
}

// write puts into the file what has changed since the old header, and then the old entries that have not.
func (c *Catalog) write(ctx context.Context, file *os.File, old header) error {
	out := bufio.NewWriter(file) // it keeps its first error for Flush
	fmt.Fprintf(out, "%*s\n", headerSize-1, "")
	encoder, changed := json.NewEncoder(out), map[string]bool{}
	next := header{Version: cacheFormat, WholeAt: old.WholeAt}
	since, partial, err := c.fetchAll(ctx, old.Since, func(r row) error {
		repeated := changed[r.Server.Name]
		if changed[r.Server.Name] = true; repeated || r.deleted() {
			return nil
		}
		next.Entries++
		return encoder.Encode(r.entry())
	})
	if err == nil && !old.Since.IsZero() {
		var cache *cache
		if cache, err = c.open(); err == nil {
			defer cache.Close()
			err = cache.scan(func(line []byte, _ int64) {
				if !changed[gjson.GetBytes(line, "name").Str] {
					next.Entries++
					fmt.Fprintf(out, "%s\n", line)
				}
			})
		}
	}
	if err != nil {
		return err
	}
	next.FetchedAt, next.Since, next.Partial = time.Now().UTC(), since.UTC(), partial || old.Partial
	first, err := json.Marshal(next)
	if err = errors.Join(err, out.Flush()); err == nil {
		_, err = file.WriteAt(first, 0)
	}
	if err != nil {
		return unsaved(err)
	}
	return nil
}

type saveError struct{ error }

func unsaved(cause error) error {
	return saveError{fmt.Errorf("cannot save the catalog's cache: %w. Make room, or make the folder writable", cause)}
}
