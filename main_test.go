package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"perch": main})
}

func perch(t *testing.T, args ...string) (output string, status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "perch", args...)
	cmd.Env = append(os.Environ(), "PERCH_HOME="+t.TempDir(), "DISPLAY=", "LC_ALL=C.UTF-8", "LANGUAGE=")
	text, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(text), cmd.ProcessState.ExitCode()
}

func TestVersionIsTheManifestsAndNothingElseIsPrinted(t *testing.T) {
	version := regexp.MustCompile(`Version = "(.+)"`).FindSubmatch(manifest)[1]
	if got, status := perch(t, "version"); got != "perch "+string(version)+"\n" || status != 0 {
		t.Errorf("exit status %d after %q", status, got)
	}
}

func TestWithNoDisplayItSaysWhatToDo(t *testing.T) {
	if got, status := perch(t); !strings.Contains(got, "perch serve") || status != 1 {
		t.Errorf("exit status %d after %q", status, got)
	}
}
