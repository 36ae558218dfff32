package service

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"perch/tests/internal/rig"
)

const (
	programsVariable = "PERCH_TEST_PROGRAMS"
	nobody           = 65534
	userHome         = "/run/home"
	runtimeDir       = "/run/user/65534"
	unitFile         = userHome + "/.config/systemd/user/perch.service"
)

// machine is a computer whose /run, cgroups and processes are the test's own.
type machine struct {
	*testing.T
	program, home string
}

// inPrivateMachine runs the test again as the first process of new namespaces.
// Whatever it mounts, writes or starts there goes when it ends.
func inPrivateMachine(t *testing.T, folder string, test func(machine)) {
	if programs := os.Getenv(programsVariable); programs != "" && os.Getpid() == 1 {
		test(boot(t, folder, programs))
		return
	}
	if os.Geteuid() != 0 {
		t.Skip("needs root, to run a service manager in private namespaces")
	}
	t.Parallel()
	rig.Conformance(t) // builds the server, beside perch
	cmd := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$", "-test.timeout", "10m")
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", programsVariable + "=" + rig.Program(t)}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS}
	output, err := cmd.CombinedOutput()
	if cmd.Process == nil && os.IsPermission(err) {
		t.Skipf("root may not make namespaces here: %v", err)
	}
	require.NoError(t, err, "%s", output)
}

func boot(t *testing.T, folder, built string) machine {
	m := machine{T: t, program: filepath.Join("/run", folder, "perch"), home: filepath.Join(userHome, folder)}
	require.NoError(t, syscall.Mount("proc", "/proc", "proc", 0, ""))
	m.cover("/run", "/sys/fs/cgroup")
	require.NoError(t, os.Chdir("/"))
	m.root("install", "-D", built, m.program)
	m.root("install", filepath.Join(filepath.Dir(built), "everything-server"), "/run/server")
	m.own(userHome, m.home, runtimeDir)
	m.write("registry.toml", fmt.Sprintf("[endpoint]\nlisten = %q\n[servers.peer]\ncommand = '/run/server'\ncwd = '/run'\n", rig.FreeAddress(t)))
	return m
}

func (m machine) cover(folders ...string) {
	for _, folder := range folders {
		require.NoError(m, syscall.Mount("tmpfs", folder, "tmpfs", 0, "mode=755"))
	}
}

func (m machine) root(program string, args ...string) {
	m.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	require.NoError(m, err, "%s", output)
}

func (m machine) own(folders ...string) {
	m.root("install", append([]string{"-d", "-m", "700", "-o", fmt.Sprint(nobody)}, folders...)...)
}

func (m machine) write(name, text string) {
	path := filepath.Join(m.home, name)
	require.NoError(m, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(m, os.Chown(path, nobody, nobody))
}

// command has as few variables as an assistant gives a bridge.
func (m machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"HOME=" + userHome, "PATH=/usr/bin:/bin", "PERCH_HOME=" + m.home}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return cmd
}

// startSystemd starts the user's manager, as a login does, on a stand-in cgroup tree.
func (m machine) startSystemd() *exec.Cmd {
	require.NoError(m, os.MkdirAll("/run/systemd/system", 0o755))
	for _, group := range []string{"", "init.scope", "app.slice", "app.slice/perch.service"} {
		folder := filepath.Join("/sys/fs/cgroup/systemd", group)
		m.own(folder)
		m.root("ln", "-sf", "/dev/null", filepath.Join(folder, "cgroup.procs"))
	}
	manager := m.command("/lib/systemd/systemd", "--user", "--log-target=console")
	manager.Env = []string{"HOME=" + userHome, "PATH=/usr/bin:/bin", "XDG_RUNTIME_DIR=" + runtimeDir}
	manager.Stderr = os.Stderr
	require.NoError(m, manager.Start(), "the systemd package must be installed")
	rig.Eventually(m, func() error { _, err := m.systemctl("show", "--property=Version"); return err })
	return manager
}

func (m machine) systemctl(args ...string) (string, error) {
	cmd := m.command("systemctl", append([]string{"--user"}, args...)...)
	cmd.Env = append(cmd.Env, "XDG_RUNTIME_DIR="+runtimeDir)
	output, err := cmd.Output()
	return strings.TrimSpace(string(output)), err
}

func (m machine) awaitUnit(state string) {
	m.Helper()
	rig.Eventually(m, func() error {
		if got, _ := m.systemctl("is-active", "perch"); got != state {
			return fmt.Errorf("the unit is %s, not %s", got, state)
		}
		return nil
	})
}

func (m machine) perch(args ...string) string {
	m.Helper()
	output, err := m.command(m.program, args...).CombinedOutput()
	require.NoError(m, err, "perch %v: %s", args, output)
	return string(output)
}

func (m machine) refusal(args ...string) string {
	m.Helper()
	output, err := m.command(m.program, args...).CombinedOutput()
	require.Error(m, err, "perch %v: %s", args, output)
	return string(output)
}

type status struct {
	Installed, System, Running bool
	PID                        int
}

func (m machine) status() (s status) {
	m.Helper()
	output, err := m.command(m.program, "service", "status", "--json").Output()
	require.NoError(m, err)
	require.NoError(m, json.Unmarshal(output, &s))
	return s
}

func (m machine) callTool() {
	m.Helper()
	require.Contains(m, m.perch("call", "peer", "test_simple_text"), "simple text")
}

// crash kills the daemon, and waits for the service to replace it.
func (m machine) crash() {
	m.Helper()
	old := m.status().PID
	require.Positive(m, old)
	require.NoError(m, syscall.Kill(old, syscall.SIGKILL))
	m.awaitService(old)
}

func (m machine) awaitService(notPID int) {
	m.Helper()
	rig.Eventually(m, func() error {
		if s := m.status(); !s.Running || s.PID == notPID {
			return fmt.Errorf("the service is not back: %+v", s)
		}
		return nil
	})
}

func (m machine) awaitNoProcess() {
	m.Helper()
	rig.Eventually(m, func() error {
		lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range lines {
			if line, _ := os.ReadFile(path); strings.Contains(string(line), m.program) || strings.HasPrefix(string(line), "/run/server") {
				return fmt.Errorf("still running: %q", line)
			}
		}
		return nil
	})
}

func (m machine) requireNoUnit() {
	m.Helper()
	left, err := exec.Command("find", userHome+"/.config/systemd", "!", "-type", "d").Output()
	require.NoError(m, err)
	require.Empty(m, string(left))
	units, err := m.systemctl("list-units", "--all", "--no-legend", "perch*")
	require.NoError(m, err)
	require.Empty(m, units)
}
