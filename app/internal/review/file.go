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
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"perch/supervisor"
)

const (
	format = 1
	// saveDelay gathers the first lists of many servers into one write.
	saveDelay = time.Second
)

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
	Digest string `json:"digest"`
	// Spelling is a digest of the bytes that the server sent. It only saves work, and may be missing.
	Spelling string          `json:"spelling,omitempty"`
	JSON     json.RawMessage `json:"definition"`
}

func (r *record) knows(t tool) bool {
	return slices.ContainsFunc(r.Tools[t.name], func(d definition) bool { return d.Digest == t.Digest })
}

// define makes a tool's definition, unless its very bytes are among the accepted ones.
func (b *Book) define(item supervisor.Item, accepted []definition) definition {
	spelling := digest(item.JSON)
	if i := slices.IndexFunc(accepted, func(d definition) bool { return d.Spelling == spelling }); i >= 0 {
		return accepted[i]
	}
	data := canonical(item.JSON)
	return definition{Digest: digest(data), Spelling: spelling, JSON: respell(data, b.redact)}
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

// Save writes all that has been judged.
func (b *Book) Save() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.save()
}

func (b *Book) saveSoon() {
	if b.unsaved && b.saving == nil {
		b.saving = time.AfterFunc(saveDelay, b.Save)
	}
}

// saveUnlessFailing keeps a disk that is full from slowing every call.
func (b *Book) saveUnlessFailing() {
	if b.saveError == nil {
		b.save()
	} else {
		b.saveSoon()
	}
}

// save writes the file if it is out of date. After a failure, the next use tries again.
func (b *Book) save() {
	if b.saving != nil {
		b.saving.Stop()
		b.saving = nil
	}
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

// Warnings say what is wrong with the file.
func (b *Book) Warnings() (warnings []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.readError != nil {
		warnings = append(warnings, fmt.Sprintf("%s could not be read (%v), so every tool counted as new. Check them with `perch review NAME`.", b.path, b.readError))
	}
	if b.saveError != nil {
		warnings = append(warnings, b.saveError.Error())
	}
	return warnings
}
