// Package secrets keeps secrets in the system's keychain or, where there is none, in an owner-only file.
package secrets

import (
	"context"
	"errors"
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
