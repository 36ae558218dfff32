package secrets

import (
	"context"
	"errors"
)

// Vault gives the part of the store that is Perch's own.
func (s *Store) Vault() Vault { return vault{s} }

type vault struct{ store *Store }

func (v vault) Load(ctx context.Context, key string) ([]byte, error) {
	return v.store.load(ctx, own+key)
}

func (v vault) Save(ctx context.Context, key string, value []byte) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return v.store.save(ctx, own+key, value)
}

// Delete does not mind a key that is absent.
func (v vault) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := v.store.remove(ctx, own+key); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}
