package connect

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"perch/app/control"
	"perch/app/internal/assistants/configfile"
)

const (
	formatVersion = 1
	// attempts is how often work is tried while an app keeps saving the same file.
	attempts = 3
)

// ledger records what Perch wrote where, so that all of it can be taken back.
type ledger struct {
	Version int                    `json:"version"`
	Apps    map[string]*connection `json:"apps"`
}

type connection struct {
	How control.Connection `json:"how"`
	// Address is the digest of the endpoint and the token that HTTP entries were given.
	Address string       `json:"address,omitempty"`
	Files   []fileRecord `json:"files,omitempty"`
}

type fileRecord struct {
	Path string `json:"path"`
	// Backup names the copy of the file as it is without Perch, or is "" if there was no file.
	Backup string      `json:"backup,omitempty"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	// Folders were made for the file, the deepest first.
	Folders []string `json:"folders,omitempty"`
	// Written is the digest of the content for as long as only Perch has changed it.
	Written string `json:"written,omitempty"`
	// Entries maps the names that Perch added to their servers, "" being all.
	Entries map[string]string `json:"entries"`
	Moved   []movedEntry      `json:"moved,omitempty"`
}

type movedEntry struct {
	Server  string             `json:"server,omitempty"` // "" for a hand-written entry of Perch
	Cutting configfile.Cutting `json:"cutting"`
}

// noteFolders adds the folders that were made for another app's file and hold these too,
// so that they go with whichever app is disconnected last.
func (l *ledger) noteFolders(c *connection) {
	made := map[string]bool{}
	for _, other := range append(slices.Collect(maps.Values(l.Apps)), c) {
		for _, file := range other.files() {
			for _, folder := range file.Folders {
				made[folder] = true
			}
		}
	}
	for i, file := range c.files() {
		c.Files[i].Folders = nil
		for path := file.Path; path != filepath.Dir(path); path = filepath.Dir(path) {
			if made[path] {
				c.Files[i].Folders = append(c.Files[i].Folders, path)
			}
		}
	}
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (l link) address() string { return digest([]byte(l.endpoint + " " + l.token)) }

func (c Connector) ledgerPath() string { return filepath.Join(c.Home.State, "connections.json") }

func (c Connector) backupPath(name string) string {
	return filepath.Join(c.Home.State, "backups", name)
}

// withLedger lets the daemon and commands take turns.
func (c Connector) withLedger(work func(*ledger) error) (err error) {
	if err := c.Home.Create(); err != nil {
		return err
	}
	lock := flock.New(c.ledgerPath() + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()

	for range attempts {
		var book *ledger
		if book, err = c.readLedger(); err == nil {
			err = work(book)
		}
		if !errors.Is(err, errChanged) {
			break
		}
	}
	return err
}

func (c Connector) readLedger() (*ledger, error) {
	book := &ledger{Version: formatVersion}
	data, err := os.ReadFile(c.ledgerPath())
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte("{}")
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, book); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); delete it and connect your apps again; their earlier configs are in %s",
			c.ledgerPath(), err, c.backupPath(""))
	}
	if book.Version > formatVersion {
		return nil, fmt.Errorf("%s was written by a newer Perch; upgrade to use it", c.ledgerPath())
	}
	if book.Apps == nil {
		book.Apps = map[string]*connection{}
	}
	return book, nil
}

func (c Connector) saveLedger(book *ledger) error {
	if len(book.Apps) == 0 {
		return os.RemoveAll(c.ledgerPath())
	}
	data, err := json.MarshalIndent(book, "", "  ")
	if err != nil {
		return err
	}
	return atomic.WriteFile(c.ledgerPath(), bytes.NewReader(data))
}

// backUp keeps a copy that only the owner can read.
func (c Connector) backUp(name string, data []byte) error {
	if err := os.MkdirAll(c.backupPath(""), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(c.backupPath(name), bytes.NewReader(data))
}

// dropBackups removes the copies that one connection has and the other does not need.
func (c Connector) dropBackups(of, keep *connection) {
	needed := map[string]bool{"": true}
	for _, file := range keep.files() {
		needed[file.Backup] = true
	}
	for _, file := range of.files() {
		if !needed[file.Backup] {
			_ = os.Remove(c.backupPath(file.Backup)) // a spare copy does no harm
		}
	}
}

func (c *connection) files() []fileRecord {
	if c == nil {
		return nil
	}
	return c.Files
}
