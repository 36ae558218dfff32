//go:build unix

package service

import (
	"encoding/xml"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perch/app/internal/home"
)

const awkward = "/a b/it's \"100%h\" $HOME `id` <&> -- \\n"

var machine = Service{Home: home.In(awkward), System: true, Account: &user.User{Uid: "1001", Username: "ada"}}

func TestLaunchdJobKeepsPathsAsText(t *testing.T) {
	var job struct {
		Arguments []string `xml:"dict>array>string"`
		Variables []string `xml:"dict>dict>string"`
		Strings   []string `xml:"dict>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(machine.launchdJob(awkward+"/perch")), &job))
	require.Equal(t, []string{awkward + "/perch", "serve", "--service"}, job.Arguments)
	require.Equal(t, []string{awkward}, job.Variables)
	require.Contains(t, job.Strings, "ada")
}

func TestInitScriptsPassPathsAsText(t *testing.T) {
	bin := t.TempDir()
	program := filepath.Join(bin, awkward, "perch")
	require.NoError(t, os.MkdirAll(filepath.Dir(program), 0o700))
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\nprintf '%s|%s' \"$PERCH_HOME\" \"$*\"\n"), 0o700))
	const su = "su() { printf '%s|' \"$5\"; \"$2\" -c \"$4\"; }\n"
	for _, script := range []string{machine.sysvScript(program), machine.openRCScript(program) + "stop\n"} {
		output, err := exec.Command("sh", "-n", "-c", script).CombinedOutput()
		require.NoError(t, err, "%s", output)
		output, err = exec.Command("sh", "-c", su+script, "perch", "stop").CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Equal(t, "ada|"+awkward+"|stop", string(output))
	}
}

func TestSystemUnitRunsAsTheAccountFromBoot(t *testing.T) {
	lines := strings.Split(machine.unit("/opt/my apps/perch"), "\n")
	require.Subset(t, lines, []string{"User=1001", "WantedBy=multi-user.target", `ExecStart="/opt/my apps/perch" "serve" "--service"`})
}

func TestAutostartEntryQuotesForBothOfItsReaders(t *testing.T) {
	entry := autostartEntry(home.In("/h"), `/a b/"5%" $x\y`)
	require.Contains(t, entry, `Exec=env "PERCH_HOME=/h" "/a b/\\"5%%\\" \\$x\\\\y" "--hidden"`+"\n")
}

func TestFormatOneNamesItsHome(t *testing.T) {
	require.Equal(t, "/a b", markedState("# Written by Perch, format 1, home 2f612062\n[Unit]\n"))
	require.Empty(t, markedState("[Unit]\n"))
}
