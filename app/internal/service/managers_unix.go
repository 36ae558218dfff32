//go:build unix

package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	kardianos "github.com/kardianos/service"
)

func (s Service) manager() manager {
	userHome, _ := os.UserHomeDir() // without one, nothing is found and an install fails
	place := func(own, system string) file {
		if s.System {
			return file{s, system}
		}
		return file{s, filepath.Join(userHome, own)}
	}
	switch platform := kardianos.Platform(); {
	case runtime.GOOS == "darwin":
		return launchd{place("Library/LaunchAgents/perch.plist", "/Library/LaunchDaemons/perch.plist")}
	case platform == "linux-systemd" || !s.System:
		return systemd{place(".config/systemd/user/perch.service", "/etc/systemd/system/perch.service")}
	default:
		return initScript{file{s, "/etc/init.d/perch"}, platform}
	}
}

// file is a definition that lies in one file.
type file struct {
	Service
	path string
}

func (f file) current() (definition, state string) {
	text, _ := os.ReadFile(f.path) // what cannot be read is not installed
	return string(text), markedState(string(text))
}

func (file) failed(context.Context) bool { return false }

func (f file) library(definition string) (kardianos.Service, error) {
	// The text goes in as data, so that no path is read as a template.
	const verbatim = "{{range Arguments}}{{.}}{{end}}"
	return kardianos.New(nil, &kardianos.Config{Name: name, Arguments: []string{definition}, Option: kardianos.KeyValue{
		"UserService": !f.System, "SystemdScript": verbatim, "LaunchdConfig": verbatim, "SysvScript": verbatim, "OpenRCScript": verbatim,
	}})
}

func (f file) install(definition string) error {
	library, err := f.library(definition)
	if err != nil {
		return err
	}
	return library.Install()
}

// removeWith also removes the links that start the service, which the library may leave.
func (f file) removeWith(links ...string) error {
	if library, err := f.library(""); err == nil {
		_ = library.Uninstall() // it gives up when the manager is out of reach
	}
	for _, path := range append(links, f.path) {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return f.explain(err)
		}
	}
	return nil
}

func (f file) explain(err error) error {
	if err != nil && f.System && os.Geteuid() != 0 {
		return fmt.Errorf("%w; the machine's service needs sudo", err)
	}
	return err
}

// run runs a manager's tool, and fails with the tool's own words.
func (f file) run(ctx context.Context, tool string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, tool, args...).CombinedOutput()
	said := strings.TrimSpace(string(output))
	if err != nil && said != "" {
		err = errors.New(said)
	}
	return said, f.explain(err)
}

type systemd struct{ file }

func (m systemd) String() string {
	if m.System {
		return "systemd"
	}
	return "systemd --user"
}

func (m systemd) systemctl(ctx context.Context, args ...string) (string, error) {
	if !m.System {
		// Assistants start bridges with few variables. The library's calls need it too.
		if dir := "/run/user/" + strconv.Itoa(os.Getuid()); os.Getenv("XDG_RUNTIME_DIR") == "" && exists(dir) {
			_ = os.Setenv("XDG_RUNTIME_DIR", dir)
		}
		args = append(args, "--user")
	}
	return m.run(ctx, "systemctl", append(args, "--no-ask-password")...)
}

func (m systemd) usable(ctx context.Context) error {
	instead := "`sudo perch service install --system --user NAME` installs a machine service; "
	if kardianos.Platform() != "linux-systemd" {
		if Machine(m.Home).manager().usable(ctx) != nil {
			instead = ""
		}
		return errNoManager("no service manager here runs a person's own services", instead)
	}
	if _, err := m.systemctl(ctx, "show", "--property=Version"); err != nil {
		if m.System {
			instead = ""
		}
		return errNoManager(fmt.Sprintf("the service manager, %s, does not answer (%v)", m, err), instead)
	}
	return nil
}

func (m systemd) define(program string) string { return m.unit(program) }

func (m systemd) remove(ctx context.Context) error {
	_, _ = m.systemctl(ctx, "reset-failed", "perch.service") // or a unit that failed stays listed
	links := []string{filepath.Join(filepath.Dir(m.path), "default.target.wants/perch.service"), filepath.Join(filepath.Dir(m.path), "multi-user.target.wants/perch.service")}
	return m.removeWith(links...)
}

func (m systemd) start(ctx context.Context) error {
	_, err := m.systemctl(ctx, "start", "perch.service")
	return err
}

func (m systemd) stop(ctx context.Context) error {
	_, err := m.systemctl(ctx, "stop", "perch.service")
	return err
}

func (m systemd) active(ctx context.Context) bool {
	_, err := m.systemctl(ctx, "is-active", "perch.service")
	return err == nil
}

func (m systemd) failed(ctx context.Context) bool {
	result, _ := m.systemctl(ctx, "show", "--property=Result", "--value", "perch.service")
	return result == "exit-code"
}

type launchd struct{ file }

func (launchd) String() string                 { return "launchd" }
func (m launchd) define(program string) string { return m.launchdJob(program) }
func (m launchd) remove(context.Context) error { return m.removeWith() }

func (m launchd) domain() string {
	if m.System {
		return "system"
	}
	return "gui/" + strconv.Itoa(os.Getuid())
}

func (m launchd) usable(ctx context.Context) error {
	if _, err := m.run(ctx, "launchctl", "print", m.domain()); err != nil {
		return errNoManager("the service manager, launchd, has no desktop login for you", "`sudo perch service install --system --user NAME` installs a machine service; ")
	}
	return nil
}

func (m launchd) job(ctx context.Context, verb string) (string, error) {
	return m.run(ctx, "launchctl", verb, m.domain()+"/"+name)
}

func (m launchd) start(ctx context.Context) (err error) {
	if _, err = m.job(ctx, "print"); err != nil {
		_, err = m.run(ctx, "launchctl", "bootstrap", m.domain(), m.path)
	} else {
		_, err = m.job(ctx, "kickstart")
	}
	return err
}

func (m launchd) stop(ctx context.Context) (err error) {
	if _, unloaded := m.job(ctx, "print"); unloaded == nil {
		_, err = m.job(ctx, "bootout")
	}
	return err
}

func (m launchd) active(ctx context.Context) bool {
	said, _ := m.job(ctx, "print")
	return strings.Contains(said, "state = running")
}

// initScript is SysV init or OpenRC, under which the keeper does the restarting.
type initScript struct {
	file
	platform string
}

func (m initScript) openRC() bool { return m.platform == "linux-openrc" }

func (m initScript) String() string {
	if m.openRC() {
		return "OpenRC"
	}
	return "SysV init"
}

func (m initScript) usable(context.Context) error {
	// The library takes any system that it does not know for SysV, containers too.
	first, _ := os.ReadFile("/proc/1/comm")
	if m.openRC() || m.platform == "unix-systemv" && string(first) == "init\n" && exists("/etc/rc2.d") {
		return nil
	}
	return errNoManager("no service manager that Perch knows runs on this machine", "")
}

func (m initScript) define(program string) string {
	if m.openRC() {
		return m.openRCScript(program)
	}
	return m.sysvScript(program)
}

func (m initScript) remove(context.Context) error {
	sysv, _ := filepath.Glob("/etc/rc[0-6].d/[SK][0-9][0-9]perch") // the patterns are valid
	openRC, _ := filepath.Glob("/etc/runlevels/*/perch")
	return m.removeWith(append(sysv, openRC...)...)
}

func (m initScript) start(ctx context.Context) error {
	if os.Geteuid() != 0 {
		return m.explain(fs.ErrPermission)
	}
	if m.openRC() {
		_, _ = m.run(ctx, m.path, "zap") // after `perch stop`, OpenRC still believes it started
	}
	_, err := m.run(ctx, m.path, "start")
	return err
}

func (m initScript) stop(ctx context.Context) error {
	_, err := m.run(ctx, m.path, "stop")
	return err
}

func (m initScript) active(context.Context) bool { return keeperRuns(m.Home) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
