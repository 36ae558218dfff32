package installs

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"perch/registry"
	"perch/tests/internal/rig"
)

func TestARealServerInstallsRunsOfflineSurvivesABadUpdateAndRollsBack(t *testing.T) {
	t.Parallel()
	m, peer := newMirror(t), rig.Filesystem(t)
	manifest, content := m.publishFilesystem()
	first, shared := fmt.Sprint(manifest["version"]), peer.Command[2]
	p := newPerson(t, m)
	p.Serve()
	serves := func(version, previous string) {
		t.Helper()
		installed := p.installed("filesystem")
		require.Equal(t, words(version, previous), words(installed.Version, installed.Previous))
		require.Equal(t, words("node", installed.Folder+"/node_modules/"+filesystem+"/dist/index.js", shared), commandOf(p.entry("filesystem")))
		p.WaitRunning("filesystem")
		p.Connect("/mcp", rig.Modern).CallSample("filesystem__", peer)
	}

	rig.RequireText(t, p.Run("install", "npm:"+filesystem, "--", shared), "npm install", "Installed "+filesystem+" "+first+" as filesystem.")
	serves(first, "")
	running := p.WaitRunning("filesystem")

	broken := maps.Clone(content)
	manifest["version"], broken["dist/index.js"] = "3000.0.1", "#!/usr/bin/env node\nconsole.error('the roof fell in'); process.exit(3)"
	m.publish(manifest, broken)
	p.refused(words("update", "filesystem"), "version 3000.0.1 failed its handshake", "the roof fell in")
	p.RequireUndisturbed(running)
	require.Equal(t, words(first), p.folders("filesystem"))

	manifest["version"] = "3000.0.2"
	m.publish(manifest, content)
	rig.RequireText(t, p.Run("update", "filesystem", "--to", "3000.0.2"), "Updated filesystem from "+first+" to 3000.0.2")
	serves("3000.0.2", first)

	m.Close()
	require.NoError(t, os.RemoveAll(p.Dir+"/.npm"))
	rig.RequireText(t, p.Run("update", "filesystem", "--rollback"), "Rolled filesystem back from 3000.0.2 to "+first)
	p.Stop()
	p.Serve()
	serves(first, "3000.0.2")

	t.Run("with no network at all", func(t *testing.T) {
		isolated := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
		if os.Geteuid() != 0 {
			isolated.Cloneflags |= syscall.CLONE_NEWUSER
			isolated.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		}
		probe, server := p.Command("version"), exec.Command(rig.Node(t), p.entry("filesystem").Args...)
		probe.SysProcAttr, server.SysProcAttr, server.Env = isolated, isolated, p.Env
		if err := probe.Run(); os.IsPermission(err) {
			t.Skipf("this account may not make a network namespace: %v", err)
		}
		connectTo(t, server).CallSample("", peer)
	})

	p.Run("remove", "filesystem")
	require.Empty(t, p.folders())
}

// connectTo offers no roots, since a server that is asking for them is slow to exit.
func connectTo(t testing.TB, server *exec.Cmd) *rig.Client {
	return rig.Connect(t, &mcp.CommandTransport{Command: server}, "2025-06-18", &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
}

func commandOf(entry registry.Server) []string { return append([]string{entry.Command}, entry.Args...) }

// BenchmarkStart starts both commands by turns, so that a busy machine weighs on both alike.
func BenchmarkStart(b *testing.B) {
	m, shared := newMirror(b), b.TempDir()
	m.publishFilesystem()
	p := newPerson(b, m)
	p.Run("install", "npm:"+filesystem, "--", shared)
	figures := map[string][]float64{}
	measure := func(name string, command ...string) {
		cmd := exec.Command("/usr/bin/env", command...)
		cmd.Dir, cmd.Env = p.Dir, p.Env
		began := time.Now()
		client := connectTo(b, cmd)
		figures[name+"-ms"] = append(figures[name+"-ms"], float64(time.Since(began).Milliseconds()))
		figures[name+"-MiB"] = append(figures[name+"-MiB"], residentMiB(b, &process.Process{Pid: int32(cmd.Process.Pid)}))
		require.NoError(b, client.Close())
	}
	measure("npx", "npx", "-y", filesystem, shared) // fills its cache
	clear(figures)
	for b.Loop() {
		measure("npx", "npx", "-y", filesystem, shared)
		measure("installed", commandOf(p.entry("filesystem"))...)
	}
	for unit, values := range figures {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

func residentMiB(t testing.TB, tree *process.Process) float64 {
	memory, err := tree.MemoryInfo()
	require.NoError(t, err)
	total := float64(memory.RSS) / (1 << 20)
	children, _ := tree.Children() // having none is an error
	for _, child := range children {
		total += residentMiB(t, child)
	}
	return total
}
