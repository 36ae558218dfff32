//go:build packages

package packages

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"perch/tests/internal/rig"
)

func version(t *testing.T) string {
	t.Helper()
	manifest, err := os.ReadFile(filepath.Join(rig.Root(), "FyneApp.toml"))
	rig.Check(t, err)
	return string(regexp.MustCompile(`Version = "(.+)"`).FindSubmatch(manifest)[1])
}

// packaged finds the one file in dist that has this version and ending.
func packaged(t *testing.T, ending string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(rig.Root(), "dist", "perch*"+version(t)+"*"+ending))
	if len(files) != 1 {
		t.Fatalf("dist has %q for %s; run make package (%v)", files, ending, err)
	}
	return files[0]
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return succeed(t, exec.Command(program, args...))
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// hostServer has the program serve a real server's tool, and then stops it.
func hostServer(t *testing.T, program string) *rig.Perch {
	t.Helper()
	files := rig.Filesystem(t)
	perch := rig.New(t, files.Entry("files"))
	perch.Program = program
	rig.RequireText(t, perch.Run("version"), version(t))
	perch.Serve()
	perch.WaitRunning("files")
	perch.Connect("/mcp", rig.Modern).CallSample("files__", files)
	perch.Stop()
	return perch
}

func TestChecksumsCoverEveryFile(t *testing.T) {
	check := exec.Command("sha256sum", "--check", "SHA256SUMS")
	check.Dir = filepath.Join(rig.Root(), "dist")
	files, err := os.ReadDir(check.Dir)
	rig.Check(t, err)
	if output := succeed(t, check); strings.Count(output, "\n") != len(files)-1 {
		t.Errorf("dist has %v, and these were checked:\n%s", files, output)
	}
}

func unpack(t *testing.T, platform string) (program string) {
	t.Helper()
	folder := t.TempDir()
	run(t, "tar", "-xf", packaged(t, platform+".tar.gz"), "-C", folder, "--strip-components=1")
	return filepath.Join(folder, "perch")
}

func TestArchiveHostsAServer(t *testing.T) {
	hostServer(t, unpack(t, "linux-"+runtime.GOARCH))
}

func TestLinuxArchivesAreStaticAndForTheirProcessor(t *testing.T) {
	for platform, machine := range map[string]elf.Machine{"linux-amd64": elf.EM_X86_64, "linux-arm64": elf.EM_AARCH64} {
		file, err := elf.Open(unpack(t, platform))
		rig.Check(t, err)
		if file.Machine != machine || file.Section(".interp") != nil {
			t.Errorf("%s is for %v, with the loader %v", platform, file.Machine, file.Section(".interp"))
		}
		file.Close()
	}
}

func TestMacArchivesAreForTheirProcessor(t *testing.T) {
	for platform, cpu := range map[string]macho.Cpu{"darwin-amd64": macho.CpuAmd64, "darwin-arm64": macho.CpuArm64} {
		file, err := macho.Open(unpack(t, platform))
		rig.Check(t, err)
		if file.Cpu != cpu {
			t.Errorf("%s is for %v", platform, file.Cpu)
		}
		file.Close()
	}
}

func TestWindowsTrayHasAnIconAndNoConsole(t *testing.T) {
	folder := t.TempDir()
	run(t, "unzip", packaged(t, "windows-amd64.zip"), "-d", folder)
	for name, want := range map[string]uint16{"perch.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_CUI, "perch-tray.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_GUI} {
		file, err := pe.Open(filepath.Join(folder, "Perch", name))
		rig.Check(t, err)
		if got := file.OptionalHeader.(*pe.OptionalHeader64).Subsystem; got != want {
			t.Errorf("%s has the subsystem %d, want %d", name, got, want)
		}
		file.Close()
	}
	rig.RequireText(t, run(t, "x86_64-w64-mingw32-windres", filepath.Join(folder, "Perch", "perch-tray.exe")), `"GLFW_ICON"`)
}
