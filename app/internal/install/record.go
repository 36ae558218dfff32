package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/natefinch/atomic"

	"perch/app/control"
)

const (
	recordFormat = 1
	recordFile   = "install.json"

	npmKind    = "npm"
	pypiKind   = "pypi"
	bundleKind = "mcpb"
)

// record says what an install's folder holds. A folder that it does not list is unfinished.
type record struct {
	Format   int           `json:"version"`
	Package  *pkg          `json:"package,omitempty"`
	Bundle   *bundleSource `json:"bundle,omitempty"`
	Releases []release     `json:"releases"`
}

// bundleSource says which bundle this is and, if it came from the catalog, where newer ones are.
type bundleSource struct {
	Name  string `json:"name"`
	Entry string `json:"entry,omitempty"`
	Way   string `json:"way,omitempty"`
}

// release is one installed version.
type release struct {
	Version  string `json:"version"`
	Folder   string `json:"folder"`
	Previous string `json:"previous,omitempty"` // the folder of the one it replaced
	Launch   launch `json:"launch"`
	// Answers are a bundle's. In place of a secret one, Secrets has its name in the store.
	Answers control.Values `json:"answers,omitempty"`
	Secrets control.Values `json:"secrets,omitempty"`
}

type newerFormatError struct{ path string }

func (e newerFormatError) Error() string {
	return e.path + " was written by a newer Perch: update Perch"
}

func readRecord(path string) (r record, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return r, fmt.Errorf("the install's record cannot be read (%w): remove the server, and install it again", err)
	}
	err = json.Unmarshal(data, &r)
	if r.Format > recordFormat {
		return r, newerFormatError{path}
	}
	isDamaged := func(one release) bool { return one.Folder == "" || one.Folder != folderName(one.Folder) }
	if err != nil || r.Format != recordFormat || (r.Package == nil) == (r.Bundle == nil) || slices.ContainsFunc(r.Releases, isDamaged) {
		return r, fmt.Errorf("%s is damaged: remove the server, and install it again", path)
	}
	return r, nil
}

func (r record) write(path string) error {
	r.Format = recordFormat
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

func (r record) find(matches func(release) bool) (release, bool) {
	if i := slices.IndexFunc(r.Releases, matches); i >= 0 {
		return r.Releases[i], true
	}
	return release{}, false
}

func (r record) in(folder string) (release, bool) {
	return r.find(func(one release) bool { return one.Folder == folder })
}

// with returns the record with this release added or replaced.
func (r record) with(one release) record {
	others := slices.DeleteFunc(slices.Clone(r.Releases), func(other release) bool { return other.Folder == one.Folder })
	r.Releases = append(others, one)
	return r
}
