package installs

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"perch/app/control"
	"perch/registry"
	"perch/tests/internal/rig"
)

// hostile would do something in a shell, or in a registry that expanded it.
const hostile = `a b; touch pwned && $(touch pwned) "q" ${env:HOME}`

// person has a Perch whose npm, uv and catalog know only the mirror.
type person struct {
	*rig.Perch
	t testing.TB
}

func newPerson(t testing.TB, m *mirror, parts ...string) person {
	p := person{rig.New(t, append([]string{fmt.Sprintf("[catalog]\nurl = %q", m.URL)}, parts...)...), t}
	uv := filepath.Join(rig.Root(), ".tools", "uv", "bin")
	require.FileExists(t, filepath.Join(uv, "uv"), "run make test")
	p.prependPath(uv)
	p.Env = append(p.Env, "PERCH_SECRETS=file",
		"npm_config_registry="+m.URL+"/npm/", "npm_config_globalconfig="+filepath.Join(p.Dir, "npmrc"),
		"npm_config_fetch_retries=0", "npm_config_update_notifier=false", "npm_config_audit=false",
		"UV_DEFAULT_INDEX="+m.URL+"/simple", "UV_NO_CONFIG=1", "UV_PYTHON_DOWNLOADS=never", "UV_PYTHON=/usr/bin/python3")
	return p
}

func (p person) prependPath(dir string) {
	for i, variable := range p.Env {
		if variable[:5] == "PATH=" {
			p.Env[i] = "PATH=" + dir + string(os.PathListSeparator) + variable[5:]
		}
	}
}

func (p person) entry(name string) registry.Server {
	p.t.Helper()
	reg, err := registry.Load(p.Registry())
	require.NoError(p.t, err)
	entry, found := reg.Server(name)
	require.True(p.t, found, name)
	return entry
}

// folders lists those in the folder of installs, or in one below it.
func (p person) folders(below ...string) (names []string) {
	found, _ := os.ReadDir(filepath.Join(p.Home, "installs", filepath.Join(below...)))
	for _, file := range found {
		if file.IsDir() {
			names = append(names, file.Name())
		}
	}
	return names
}

func (p person) installed(name string) control.Install {
	p.t.Helper()
	installed, err := p.Control.Installed(rig.Context(p.t), name)
	require.NoError(p.t, err)
	return installed
}

// refused runs a command that must fail, say these things, and change nothing.
func (p person) refused(args []string, says ...string) {
	p.t.Helper()
	text, folders := p.Read(), p.folders()
	result := p.Try(args...)
	require.NotZero(p.t, result.Code, result.Output())
	rig.RequireText(p.t, result.Output(), says...)
	require.Equal(p.t, text, p.Read())
	require.Equal(p.t, folders, p.folders())
}

func words(all ...string) []string { return all }

// start is what the servers in testdata tell.
type start struct {
	Version string
	Args    []string
	Key     string
}

func (p person) requireStarted(server string, want start) {
	p.t.Helper()
	p.WaitRunning(server)
	var got start
	require.NoError(p.t, json.Unmarshal([]byte(p.Connect("/mcp", rig.Modern).Call(server+"__started", nil)), &got))
	want.Args = append([]string{}, want.Args...)
	require.Equal(p.t, want, got)
	require.NoFileExists(p.t, filepath.Join(p.Dir, "pwned"))
}
