package review

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"perch/registry"
)

func TestAFailedSaveIsTriedAgainLaterAndNotByEachCall(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "accepted-tools.json")
	b := Open(path, func(text string) string { return text })
	b.Apply([]registry.Server{{Name: "s"}})
	func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.unsaved = true
		b.saveUnlessFailing()
		require.Error(t, b.saveError)
		require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
		b.saveUnlessFailing()
		require.NoFileExists(t, path)
	}()
	require.Eventually(t, func() bool { return b.Warnings() == nil }, time.Minute, 10*time.Millisecond)
	require.FileExists(t, path)
}
