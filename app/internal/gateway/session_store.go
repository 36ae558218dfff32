package gateway

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/natefinch/atomic"
)

const (
	sessionFormat = 1
	// maxRecords bounds the folder; the records that were written longest ago go first.
	maxRecords = 10_000
	// maxGreetingInID keeps a session id well within what clients accept in a header.
	maxGreetingInID = 768
	keyFile         = "key.json"
)

// sessionStore lets sessions outlive the daemon. An id is signed and describes
// its session; only what changes afterwards is written down.
type sessionStore struct {
	dir    string
	key    []byte
	prefix string
	log    *slog.Logger

	mu      sync.Mutex
	created int // records since the folder was last pruned
}

type keyRecord struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
}

// ticket is the content of a session id.
type ticket struct {
	Version  int       `json:"v"`
	Nonce    string    `json:"n"`
	Greeting *greeting `json:"g,omitempty"` // nil if it is in the record
}

type sessionRecord struct {
	Version       int       `json:"version"`
	Deleted       bool      `json:"deleted,omitempty"`
	Greeting      *greeting `json:"greeting,omitempty"`
	LogLevel      string    `json:"log_level,omitempty"`
	Subscriptions []string  `json:"subscriptions,omitempty"`
}

func openSessionStore(dir string, log *slog.Logger) (*sessionStore, error) {
	s := &sessionStore{dir: dir, log: log}
	var saved keyRecord
	path := filepath.Join(dir, keyFile)
	if s.read(path, &saved); saved.Version > sessionFormat {
		return nil, fmt.Errorf("%s was written by a newer Perch; upgrade to use it", path)
	}
	if saved.Key == "" {
		saved = keyRecord{sessionFormat, rand.Text() + rand.Text()}
		s.write(path, saved)
	}
	s.key = []byte(saved.Key)
	s.prefix = "perch-" + s.signature("", "prefix")[:6] + "."
	return s, nil
}

// statePrefix marks a requestState as this Perch's own, and not that of another behind it.
func (s *sessionStore) statePrefix() string { return s.prefix }

func (s *sessionStore) signature(text, binding string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(text + "\x00" + binding))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// sign makes text, which has no dot, valid only together with the binding.
func (s *sessionStore) sign(text, binding string) string {
	return text + "." + s.signature(text, binding)
}

func (s *sessionStore) verify(signed, binding string) (text string, valid bool) {
	text, signature, _ := strings.Cut(signed, ".")
	return text, hmac.Equal([]byte(signature), []byte(s.signature(text, binding)))
}

func (o origin) sessionBinding() string {
	binding := "session\x00" + o.assistant + "\x00" + o.route.server
	if o.route.named != nil {
		binding += "\x00" + o.route.named.name
	}
	return binding
}

// issue returns the id of a new session, and the nonce by which Perch knows it.
func (s *sessionStore) issue(from origin, hello greeting) (id, nonce string) {
	t := ticket{Version: sessionFormat, Nonce: rand.Text(), Greeting: &hello}
	if len(hello.Info)+len(hello.Capabilities) > maxGreetingInID {
		t.Greeting = nil
		s.update(t.Nonce, func(record *sessionRecord) { record.Greeting = &hello })
	}
	data, _ := json.Marshal(t) // its raw parts have been validated
	return s.sign(base64.RawURLEncoding.EncodeToString(data), from.sessionBinding()), t.Nonce
}

// redeem returns what is known of a session that is not in memory.
func (s *sessionStore) redeem(id string, from origin) (nonce string, record sessionRecord, valid bool) {
	encoded, valid := s.verify(id, from.sessionBinding())
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	var t ticket
	if !valid || err != nil || json.Unmarshal(data, &t) != nil || t.Version > sessionFormat {
		return "", record, false
	}
	record.Greeting = t.Greeting
	s.read(s.path(t.Nonce), &record)
	return t.Nonce, record, record.Version <= sessionFormat && !record.Deleted && record.Greeting != nil
}

func (s *sessionStore) path(nonce string) string { return filepath.Join(s.dir, nonce+".json") }

func (s *sessionStore) update(nonce string, change func(*sessionRecord)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var record sessionRecord
	if s.read(s.path(nonce), &record); record.Version == 0 {
		if s.created%(maxRecords/10) == 0 {
			s.prune()
		}
		s.created++
	}
	record.Version = sessionFormat
	change(&record)
	s.write(s.path(nonce), record)
}

func (s *sessionStore) prune() {
	entries, _ := os.ReadDir(s.dir) // what cannot be read cannot be pruned
	if len(entries) <= maxRecords {
		return
	}
	var records []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != keyFile {
			records = append(records, info)
		}
	}
	slices.SortFunc(records, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range records[min(maxRecords, len(records)):] {
		_ = os.Remove(filepath.Join(s.dir, old.Name()))
	}
}

// A disk in trouble costs sessions their next life, never this one, so read and write only log.

func (s *sessionStore) read(path string, record any) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, record)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.log.Warn("cannot read a session's file", "path", path, "error", err)
	}
}

func (s *sessionStore) write(path string, record any) {
	data, err := json.Marshal(record)
	if err == nil {
		err = os.MkdirAll(s.dir, 0o700)
	}
	if err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(data))
	}
	if err != nil {
		s.log.Warn("cannot save a session's file", "path", path, "error", err)
	}
}
