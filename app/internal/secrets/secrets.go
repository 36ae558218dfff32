// Package secrets keeps secrets in the system's keychain or, where there is none, in an owner-only file.
//
// The file exists either way. It says which store holds the values and what
// they are called, so a keychain that is away is never taken for an empty one.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The errors to test for.
var (
	ErrNotFound = errors.New("there is no such secret")
	// ErrLocked means that the store exists but cannot be read now. It never means that a secret is absent.
	ErrLocked = errors.New("the keychain is locked")
)

// Vault holds values of any length that are Perch's own, such as OAuth tokens, apart from the person's secrets.
type Vault interface {
	Load(ctx context.Context, key string) ([]byte, error)
	Save(ctx context.Context, key string, value []byte) error
	Delete(ctx context.Context, key string) error
}

// MaxValue is the size in bytes of the longest secret that a person can store.
const MaxValue = 64 << 10

// CheckName says why a secret cannot have this name. It does not quote it, since it may be a misplaced value.
func CheckName(name string) error {
	foreign := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) && !strings.ContainsRune("_.-", r) }
	if name == "" || name[0] == '.' || name[0] == '-' || utf8.RuneCountInString(name) > 128 || strings.ContainsFunc(name, foreign) {
		return errors.New(`a secret's name has 1 to 128 letters, digits, "_", "." or "-", such as GITHUB_TOKEN`)
	}
	return nil
}

// CheckValue refuses a value that no variable, argument or header could carry.
func CheckValue(value string) error {
	switch {
	case value == "":
		return errors.New("the value is empty, so nothing was stored")
	case len(value) > MaxValue:
		return fmt.Errorf("the value is longer than %d KiB: give the server the path of a file instead", MaxValue>>10)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return errors.New("the value is not UTF-8 text: convert it, or encode it as the server expects")
	}
	return nil
}

const (
	codeMissing = "missing_secret"
	codeLocked  = "keychain_locked"
	codeBadFile = "bad_secrets_file"
)

// causeError is a failure with a section in docs/troubleshooting.md.
type causeError struct {
	error
	code, nextStep string
	lasting        bool
}

func (e *causeError) Unwrap() error { return e.error }

// Problem is how the supervisor learns the cause.
func (e *causeError) Problem() (code, nextStep string, lasting bool) {
	return e.code, e.nextStep, e.lasting
}

func missing(name string) error {
	nextStep := "Store it with `perch secret set " + name + "`."
	if err := CheckName(name); err != nil {
		nextStep = "Correct the reference: " + err.Error() + "."
	}
	return &causeError{ErrNotFound, codeMissing, nextStep, true}
}

func locked(reason error) error {
	return &causeError{fmt.Errorf("%w or out of reach (%w)", ErrLocked, reason), codeLocked,
		"Unlock the keychain, or log in to your desktop. Perch keeps trying.", false}
}

func unreadable(path string, reason error) error {
	return &causeError{fmt.Errorf("cannot read %s: %w", path, reason), codeBadFile,
		"Restore the file, or move it away and store the secrets again.", true}
}
