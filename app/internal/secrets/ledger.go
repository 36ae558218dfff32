package secrets

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const ledgerVersion = 1

// ledger is the secrets file.
type ledger struct {
	Version int              `json:"version"`
	Store   Kind             `json:"store"`
	Entries map[string]entry `json:"entries"`
}

// entry has either the value, or the number of keychain items that make it up.
type entry struct {
	// Revision is random and new for each value. Being part of the items' names,
	// it keeps homes apart, and an old value whole until the new one is.
	Revision string `json:"revision"`
	Value    []byte `json:"value,omitempty"`
	Parts    int    `json:"parts,omitempty"`
}

func readLedger(path string) (ledger, error) {
	var l ledger
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ledger{Version: ledgerVersion, Entries: map[string]entry{}}, nil
	case err != nil:
		return l, unreadable(path, err)
	}
	err = json.Unmarshal(data, &l) // its message may quote a secret
	switch {
	case l.Version > ledgerVersion:
		return ledger{}, unreadable(path, errors.New("a newer Perch wrote it, so update this one"))
	case err != nil || l.Version != ledgerVersion || l.Entries == nil || l.Store != File && l.Store != Keychain:
		return ledger{}, unreadable(path, errors.New("it is damaged"))
	}
	return l, nil
}

// editLedger changes the file under a lock, which the daemon and commands share.
func editLedger(ctx context.Context, path string, change func(*ledger) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()
	l, err := readLedger(path)
	if err != nil {
		return err
	}
	if err := change(&l); err != nil {
		return err
	}
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	_ = os.Chmod(path, 0o600) // the new file takes the mode of the old one, if there is one
	return atomic.WriteFile(path, bytes.NewReader(data))
}
