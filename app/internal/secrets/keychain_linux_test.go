package secrets

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perch/app/control"
)

func TestAKeychainThatIsAwayIsLockedNotEmpty(t *testing.T) {
	t.Setenv(busVariable, "")
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	store := Open("testdata/v1-keychain")
	_, err := store.Lookup("TOKEN")
	require.ErrorIs(t, err, ErrLocked)
	require.ErrorIs(t, store.Vault().Save(context.Background(), "key", []byte("value")), ErrLocked)
	summary, err := store.Describe(t.Context())
	require.NoError(t, err)
	assert.Equal(t, control.Secrets{Store: "keychain", Locked: true, Names: []string{"TOKEN"}}, summary)
}
