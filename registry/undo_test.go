package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUndoRestoresTheBytesUnlessTheFileHasMovedOn(t *testing.T) {
	const original = "[servers.a] # first\ncommand = 'x'\ncolour = 'red'\n\n[servers.b]\ncommand = 'y'\n"
	for _, meanwhile := range [][]Change{nil, {SetEnabled("b", false)}} {
		path := filepath.Join(t.TempDir(), "registry.toml")
		require.NoError(t, os.WriteFile(path, []byte(original), 0o600))
		reg, err := Load(path)
		require.NoError(t, err)
		var undo Undo
		for _, changes := range [][]Change{{undo.Record(Remove("a"))}, meanwhile, {undo.Revert(Add(reg.Servers[0]))}} {
			_, err := Edit(path, changes...)
			require.NoError(t, err)
		}
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, meanwhile == nil, string(text) == original, string(text))
		require.Equal(t, meanwhile != nil, strings.Contains(string(text), "enabled = false"))
		require.Contains(t, string(text), "[servers.a]")
	}
}

func TestAKeyWithoutAValueSaysSo(t *testing.T) {
	for _, text := range []string{"version =\n", "version =", "version = \r\n", "version = # one\n"} {
		_, err := Parse("registry.toml", []byte(text))
		require.ErrorContains(t, err, "registry.toml:1: the value is missing", "%q", text)
	}
}
