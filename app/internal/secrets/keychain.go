package secrets

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zalando/go-keyring"
)

const (
	service = "Perch"
	// partSize fits Windows' 2560 bytes, and macOS' 4096 for a whole command that encodes the value again.
	partSize = 2048
)

var (
	errNoKeychain = errors.New("this session has no keychain service")
	errNoAnswer   = errors.New("it did not answer in time")
	errNeedsLogin = errors.New("it needs its password")
)

// keychain is the system's store. Its calls cannot be cancelled, and may wait
// on a password prompt for ever, so they take turns and callers stop waiting.
type keychain struct {
	turn   chan struct{}
	asked  atomic.Bool // for the password, which retries must not do again and again
	failed atomic.Bool // the last call
}

func (k *keychain) isLocked(ctx context.Context) bool {
	isLocked, err := probe(ctx)
	return isLocked || err != nil || !probeSeesLock && k.failed.Load()
}

func (k *keychain) call(ctx context.Context, do func() error) error {
	err := k.attempt(ctx, do)
	if errors.Is(err, keyring.ErrNotFound) {
		err = ErrNotFound
	} else if err != nil {
		err = locked(err)
	}
	k.failed.Store(errors.Is(err, ErrLocked))
	return err
}

func (k *keychain) attempt(ctx context.Context, do func() error) error {
	isLocked, err := probe(ctx)
	if err != nil {
		return err
	}
	if k.asked.Swap(isLocked) && isLocked {
		return errNeedsLogin
	}
	select {
	case k.turn <- struct{}{}:
	case <-ctx.Done():
		return errNoAnswer
	}
	done := make(chan error, 1)
	go func() {
		defer func() { <-k.turn }()
		done <- do()
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = errNoAnswer
	}
	if err != nil && isLocked && !errors.Is(err, keyring.ErrNotFound) {
		return errNeedsLogin
	}
	return err
}

// account is bounded, since a key may hold a URL and the stores limit names.
func account(key, revision string, part int) string {
	return fmt.Sprintf("%.60s %s %d", key, revision, part+1)
}

// put returns how many parts it has written, or may yet.
func (k *keychain) put(ctx context.Context, key, revision string, value []byte) (parts int, err error) {
	for part := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, value), partSize) {
		name := account(key, revision, parts)
		parts++
		if err := k.call(ctx, func() error { return keyring.Set(service, name, string(part)) }); err != nil {
			return parts, err
		}
	}
	return parts, nil
}

func (k *keychain) get(ctx context.Context, key string, e entry) ([]byte, error) {
	var encoded strings.Builder
	for i := range e.Parts {
		var part string
		err := k.call(ctx, func() (err error) {
			part, err = keyring.Get(service, account(key, e.Revision, i))
			return err
		})
		if err != nil {
			return nil, err
		}
		encoded.WriteString(part)
	}
	value, err := base64.StdEncoding.DecodeString(encoded.String())
	if err != nil {
		return nil, errors.New("another program changed its item in the keychain: store it again")
	}
	return value, nil
}

func (k *keychain) delete(ctx context.Context, key string, e entry) error {
	for i := range e.Parts {
		err := k.call(ctx, func() error { return keyring.Delete(service, account(key, e.Revision, i)) })
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}
