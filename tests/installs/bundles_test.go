package installs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"perch/app/control"
	"perch/tests/internal/rig"
)

// bundleOf packs the echo server. The other files replace or join its own.
func bundleOf(t testing.TB, version string, other files) string {
	script := "main-" + version + ".cjs"
	content := files{script: echo(t, "echo.cjs", version), "manifest.json": jsonOf(t, object{
		"manifest_version": "0.3", "name": "notes", "version": version, "description": "Search notes", "author": object{"name": "Example"},
		"server": object{"type": "node", "entry_point": script, "mcp_config": object{
			"command": "node", "args": words("${__dirname}/"+script, "${user_config.dirs}"), "env": object{"NOTES_KEY": "${user_config.key}"},
		}},
		"user_config": object{
			"dirs": object{"type": "directory", "title": "Folders", "description": "Where notes are", "multiple": true, "required": true},
			"key":  object{"type": "string", "title": "Key", "description": "Opens them", "sensitive": true, "required": true},
		},
	})}
	for name, text := range other {
		content[name] = text
	}
	return zipOf(t, content)
}

func writeBundle(t testing.TB, version string, other files) string {
	path := filepath.Join(t.TempDir(), "notes.mcpb")
	require.NoError(t, os.WriteFile(path, []byte(bundleOf(t, version, other)), 0o600))
	return path
}

func TestABundleInstallsServesACallAndKeepsItsAnswers(t *testing.T) {
	t.Parallel()
	p := newPerson(t, newMirror(t))
	p.Serve()
	file, answers := writeBundle(t, "1.0.0", nil), words("--set", "dirs=/"+hostile, "--set", "dirs=here", "--set", "key=s3cret-value")
	want := start{"1.0.0", words("/"+hostile, filepath.Join(p.Dir, "here")), "s3cret-value"}
	p.refused(words("install", file, "--yes"), "--set KEY=VALUE", "Where notes are")
	p.refused(append(words("install", file), answers...), "main-1.0.0.cjs", "--yes")
	p.refused(append(words("install", writeBundle(t, "1.0.0", files{"../../out": "x"}), "--yes"), answers...), "../../out")
	require.Empty(t, p.Run("secret", "list"))
	output := p.Run(append(words("install", file, "--yes"), answers...)...)
	p.requireStarted("notes", want)

	p.refused(words("update", "notes"), "perch update notes FILE.mcpb")
	p.refused(words("update", "notes", writeBundle(t, "1.5.0", files{"main-1.5.0.cjs": "process.exit(1)"})), "failed its handshake")
	secrets := p.Run("secret", "list")
	updated, err := p.Control.Update(rig.Context(t), "notes", control.UpdateRequest{Bundle: writeBundle(t, "2.0.0", nil)}, func(string) {})
	require.NoError(t, err)
	require.Equal(t, "1.0.0", updated.Previous)
	p.requireStarted("notes", start{"2.0.0", want.Args, want.Key})
	require.Equal(t, secrets, p.Run("secret", "list"))
	p.Run("update", "notes", "--rollback")
	p.requireStarted("notes", want)

	record, err := os.ReadFile(filepath.Join(p.Home, "installs", "notes", "install.json"))
	require.NoError(t, err)
	require.NotContains(t, output+p.Read()+string(record), want.Key)
}

func TestAnInstallReplacesNoSecret(t *testing.T) {
	t.Parallel()
	p := newPerson(t, newMirror(t))
	p.Serve()
	request := control.InstallRequest{Bundle: writeBundle(t, "1.0.0", nil), Name: "notes", Values: control.Values{"dirs": {"/a"}, "key": {"first-secret"}}}
	_, err := p.Control.Install(rig.Context(t), request, func(string) {})
	require.NoError(t, err)
	first := p.entry("notes")
	renamed := first
	renamed.Name = "older"
	require.NoError(t, p.Control.Edit(rig.Context(t), control.Edit{Old: &first, New: &renamed}))

	request.Values["key"] = words("second-secret")
	_, err = p.Control.Install(rig.Context(t), request, func(string) {})
	require.NoError(t, err)
	p.Run("restart", "older")
	p.requireStarted("older", start{"1.0.0", words("/a"), "first-secret"})
	p.requireStarted("notes", start{"1.0.0", words("/a"), "second-secret"})

	// A secret that the person has already can be the answer, and stays so.
	p.Run("install", request.Bundle, "--yes", "--name", "sharing", "--set", "dirs=/a", "--set", "key=${secret:"+first.SecretNames()[0]+"}")
	p.Run("update", "sharing", writeBundle(t, "2.0.0", nil), "--set", "dirs=/b")
	require.Equal(t, first.SecretNames(), p.entry("sharing").SecretNames())
	p.requireStarted("sharing", start{"2.0.0", words("/b"), "first-secret"})
}
