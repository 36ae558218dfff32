// Package configfile edits one entry of an assistant's config file and leaves every other byte alone.
package configfile

import (
	"errors"

	"perch/app/internal/assistants"
)

// Entry is a server, given by a command or by a URL.
type Entry struct {
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
}

// Cutting is an entry as it stood in a file.
type Cutting struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// The errors that callers tell apart.
var (
	ErrNoEntry = errors.New("no such entry")
	ErrTaken   = errors.New("the name is taken")
)

// Put adds or replaces an entry.
func Put(app assistants.App, data []byte, name string, entry Entry) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

// Remove cuts an entry out.
func Remove(app assistants.App, data []byte, name string) ([]byte, Cutting, error) {
	return nil, Cutting{}, errors.ErrUnsupported
}

// Restore puts a cutting back.
func Restore(app assistants.App, data []byte, cutting Cutting) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

// Get reads an entry.
func Get(app assistants.App, data []byte, name string) (Entry, bool, error) {
	return Entry{}, false, errors.ErrUnsupported
}
