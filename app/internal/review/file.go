package review

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/natefinch/atomic"
)

const format = 1

type file struct {
	Version int                `json:"version"`
	Servers map[string]*record `json:"servers"`
}

// record is what is remembered of one server.
type record struct {
	// Launch is a digest of its command or URL, by which it is known under a new name.
	Launch string `json:"launch"`
	// Seen is false until its first list. Till then, Tools are those of the servers that went as it came.
	Seen bool `json:"seen"`
	// Tools has several definitions of one name where a server's instances differ.
	Tools map[string][]definition `json:"tools"`

	views map[string]*view // by client
}

type definition struct {
	Digest string          `json:"digest"`
	JSON   json.RawMessage `json:"definition"`
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func read(path string) (map[string]*record, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var f file
	if err = json.Unmarshal(data, &f); err == nil {
		err = f.check()
	}
	if err != nil {
		_ = atomic.WriteFile(path+".unreadable", bytes.NewReader(data)) // a newer Perch may have a use for it
		return nil, err
	}
	return f.Servers, nil
}

func (f *file) check() error {
	if f.Version != format {
		return fmt.Errorf("it has version %d, and this Perch reads version %d", f.Version, format)
	}
	if f.Servers == nil {
		return errors.New("it has no servers")
	}
	for name, r := range f.Servers {
		if r == nil || r.Tools == nil || r.Launch == "" {
			return fmt.Errorf("its record of %q is incomplete", name)
		}
	}
	return nil
}

// save writes the file if it is out of date. After a failure, the next use tries again.
func (b *Book) save() {
	if !b.unsaved {
		return
	}
	data, err := json.Marshal(file{format, b.servers})
	if err == nil {
		err = atomic.WriteFile(b.path, bytes.NewReader(data))
	}
	if b.unsaved, b.saveError = err != nil, nil; err != nil {
		b.saveError = fmt.Errorf("cannot save the accepted tools, so a restart will forget the latest; make %s writable: %w", b.path, err)
	}
}
