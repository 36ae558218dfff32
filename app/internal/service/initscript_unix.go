//go:build unix

package service

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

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
