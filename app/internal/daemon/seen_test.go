package daemon

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSightingsOfVersion1AreKeptWhenAnotherIsNoted(t *testing.T) {
	s := sightings{path: filepath.Join(t.TempDir(), "seen.json")}
	require.NoError(t, os.WriteFile(s.path, []byte(`{"version":1,"seen":{"cursor":"2026-12-01T09:30:00Z"}}`), 0o600))
	later := time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)
	require.NoError(t, s.note("zed", later))
	require.Equal(t, map[string]time.Time{"cursor": time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC), "zed": later}, s.read().Seen)
}

func TestSightingsOfANewerVersionAreNotMisread(t *testing.T) {
	s := sightings{path: filepath.Join(t.TempDir(), "seen.json")}
	require.NoError(t, os.WriteFile(s.path, []byte(`{"version":2,"seen":{"cursor":"2026-12-01T09:30:00Z"}}`), 0o600))
	require.Empty(t, s.read().Seen)
}
