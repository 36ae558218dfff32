// Package tokens keeps the bearer tokens that admit assistants to the endpoint.
package tokens

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// Default names the assistant whose token `perch token` prints.
const Default = "default"

const formatVersion = 1

// Assistant is a named token.
type Assistant struct {
	Name  string `json:"name"`
	Token string `json:"token"`
	// Profile is all that the token reaches, or "" for everything.
	Profile string `json:"profile,omitempty"`
}

// Set is the content of the token file.
type Set struct {
	Version    int         `json:"version"`
	Assistants []Assistant `json:"assistants"`
}

// Load reads the file, and gives it a default token if it has none.
func Load(path string) (*Set, error) {
	return update(path, func(*Set) bool { return false })
}

// Rotate replaces the default token.
func Rotate(path string) (*Set, error) {
	return update(path, func(s *Set) bool {
		s.Named(Default).Token = newToken()
		return true
	})
}

// Grant binds an assistant to a profile, and gives it a token if it has none.
func Grant(path, name, profile string) (*Set, error) {
	return update(path, func(s *Set) bool {
		if s.Named(name) == nil {
			s.Assistants = append(s.Assistants, Assistant{Name: name, Token: newToken()})
		}
		s.Named(name).Profile = profile
		return true
	})
}

// Revoke removes an assistant and its token.
func Revoke(path, name string) (*Set, error) {
	return update(path, func(s *Set) bool {
		s.Assistants = slices.DeleteFunc(s.Assistants, func(a Assistant) bool { return a.Name == name })
		return true
	})
}

// Rebind moves the assistants of a profile to its new name.
func Rebind(path, from, to string) (*Set, error) {
	return update(path, func(s *Set) bool {
		for i := range s.Assistants {
			if s.Assistants[i].Profile == from {
				s.Assistants[i].Profile = to
			}
		}
		return true
	})
}

// Named returns the assistant of that name, or nil.
func (s *Set) Named(name string) *Assistant {
	for i := range s.Assistants {
		if s.Assistants[i].Name == name {
			return &s.Assistants[i]
		}
	}
	return nil
}

// Holder returns the assistant that has this token, or nil. The time it takes
// tells nothing of any token.
func (s *Set) Holder(token string) *Assistant {
	var holder *Assistant
	for i, a := range s.Assistants {
		if subtle.ConstantTimeCompare([]byte(a.Token), []byte(token)) == 1 && token != "" {
			holder = &s.Assistants[i]
		}
	}
	return holder
}

// newToken has only characters that no assistant's config file expands.
func newToken() string { return "perch_" + rand.Text() }

func update(path string, change func(*Set) (changed bool)) (*Set, error) {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()

	set, err := read(path)
	if err != nil {
		return nil, err
	}
	fresh := set.Named(Default) == nil
	if fresh {
		set.Assistants = append(set.Assistants, Assistant{Name: Default, Token: newToken()})
	}
	if !change(set) && !fresh {
		return set, nil
	}
	data, err := json.MarshalIndent(set, "", "  ")
	if err != nil {
		return nil, err
	}
	return set, atomic.WriteFile(path, bytes.NewReader(data))
}

func read(path string) (*Set, error) {
	set := &Set{Version: formatVersion}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return set, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, set); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); restore it, or delete it to get new tokens", path, err)
	}
	if set.Version > formatVersion {
		return nil, fmt.Errorf("%s was written by a newer Perch; upgrade to use it", path)
	}
	return set, nil
}
