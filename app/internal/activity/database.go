package activity

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"perch/app/control"
	"perch/registry"
)

const schemaVersion = 1

//go:embed schema.sql
var schema string

var errNewer = errors.New("a newer Perch wrote it; update Perch, or move the file away")

// use does work on the database, unless there is none and create is false. A damaged
// file is set aside, and the work is done again without it. The caller holds l.disk.
func (l *Log) use(create bool, work func(*sql.DB) error) error {
	if l.closed {
		return control.ErrNotRunning
	}
	path := l.options.Path
	err := l.attempt(create, work)
	if damaged(err) {
		aside := path + ".damaged"
		if err = os.Rename(path, aside); err == nil {
			_ = os.Remove(path + "-journal") // there is seldom one
			l.generation++
			l.mu.Lock()
			l.setAside = aside
			l.mu.Unlock()
			l.options.Warned()
			err = l.attempt(create, work)
		}
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNewer):
		return fmt.Errorf("%s: %w", path, err)
	}
	return fmt.Errorf("%s: %w; check that the disk has room and that the file can be written", path, err)
}

func (l *Log) attempt(create bool, work func(*sql.DB) error) (err error) {
	if _, err := os.Stat(l.options.Path); errors.Is(err, fs.ErrNotExist) {
		if l.db != nil { // the person has deleted it
			l.release()
			l.generation++
		}
		if !create {
			return nil
		}
	}
	if l.db == nil {
		if l.db, err = open(l.options.Path); err != nil {
			return err
		}
	}
	if err = work(l.db); err != nil {
		l.release()
	}
	return err
}

func (l *Log) release() {
	if l.db != nil {
		_ = l.db.Close()
		l.db = nil
	}
}

func damaged(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && (cause.Code()&0xff == codes.SQLITE_CORRUPT || cause.Code() == codes.SQLITE_NOTADB)
}

func open(path string) (*sql.DB, error) {
	// SQLite would let everyone read a file that it made. Its journal copies this mode.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	pragmas := url.Values{"_pragma": {"busy_timeout(2000)", "foreign_keys(on)", "secure_delete(on)"}}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(path))+"?"+pragmas.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	var version int
	err = db.QueryRow("PRAGMA user_version").Scan(&version)
	if err == nil && version > schemaVersion {
		err = errNewer
	} else if err == nil && version == 0 {
		_, err = db.Exec(schema)
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

func write(db *sql.DB, calls []control.Activity, keep registry.Activity) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	insert, err := tx.Prepare(`INSERT INTO calls (time_us, assistant, server, tool, duration_ms, request_bytes, response_bytes, outcome)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, c := range calls {
		_, err := insert.Exec(c.Time.UnixMicro(), c.Assistant, c.Server, c.Tool, c.DurationMS, c.RequestBytes, c.ResponseBytes, string(c.Outcome))
		if err == nil && keep.StoreContent && len(c.Arguments)+len(c.Result) > 0 {
			_, err = tx.Exec("INSERT INTO content VALUES (last_insert_rowid(), ?, ?)", string(c.Arguments), string(c.Result))
		}
		if err != nil {
			return err
		}
	}
	if err := prune(tx, keep); err != nil {
		return err
	}
	return tx.Commit()
}

func prune(tx *sql.Tx, keep registry.Activity) (err error) {
	if keep.Retention > 0 {
		_, err = tx.Exec("DELETE FROM calls WHERE time_us < ?", time.Now().Add(-keep.Retention).UnixMicro())
	}
	if err == nil && keep.MaxCalls > 0 {
		_, err = tx.Exec("DELETE FROM calls WHERE id <= (SELECT max(id) FROM calls) - ?", keep.MaxCalls)
	}
	if err == nil && !keep.StoreContent {
		_, err = tx.Exec("DELETE FROM content WHERE call > 0") // with no condition, even an empty table is written
	}
	return err
}
