package conformance

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"perch/tests/internal/rig"
)

// refused has the scenarios in which a sound client never gets to use the server.
var refused = []string{
	"auth/scope-retry-limit",
	"auth/resource-mismatch",
	"auth/iss-supported-missing",
	"auth/iss-wrong-issuer",
	"auth/iss-unexpected",
	"auth/iss-normalized",
	"auth/metadata-issuer-mismatch",
}

func TestPerchPassesTheRequiredClientScenarios(t *testing.T) {
	programs := buildPrograms(t)
	for revision, count := range map[string]int{rig.Legacy: 18, rig.Modern: 32} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			required := requiredScenarios(t, revision)
			if len(required) != count {
				t.Fatalf("the suite requires %d scenarios, want %d", len(required), count)
			}
			results := runSuite(t, programs, revision)
			for _, scenario := range required {
				t.Run(scenario, func(t *testing.T) { requirePassed(t, results, scenario) })
			}
		})
	}
}

// buildPrograms leaves out the race detector, since every scenario starts a daemon.
func buildPrograms(t *testing.T) (folder string) {
	rig.DependOnSources()
	folder = t.TempDir()
	cmd := exec.Command("go", "build", "-tags", "headless", "-o", folder, ".", "./tests/conformance/driver")
	cmd.Dir = rig.Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
	return folder
}

func requiredScenarios(t *testing.T, revision string) []string {
	var requirements struct{ Client []string }
	rig.Check(t, yaml.Unmarshal(read(t, rig.Root(), "tests", "node_modules", "@modelcontextprotocol",
		"conformance", "requirements", revision+".yaml"), &requirements))
	return requirements.Client
}

// runSuite has the drivers take turns, as the suite starts them all at once. So
// its time limit covers the whole queue, and each driver has a shorter one.
func runSuite(t *testing.T, programs, revision string) (results string) {
	results = t.TempDir()
	command := rig.NodeCommand(t, "conformance", "client", "--requirements", revision,
		"--command", `exec "$PROGRAMS/driver" -perch "$PROGRAMS/perch" -lock turn`,
		"--timeout", "600000", "--output-dir", results)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "PROGRAMS=" + programs}
	var progress strings.Builder
	cmd.Stderr = &progress
	if summary, err := cmd.Output(); len(summary) == 0 {
		t.Fatalf("the suite did not run: %v\n%s", err, &progress)
	} else if err != nil {
		t.Errorf("the suite ended with %v:\n%s", err, summary)
	}
	return results
}

// requirePassed wants one run of the scenario, in which something succeeded,
// nothing failed or drew a warning, and the assistant got as far as it should.
func requirePassed(t *testing.T, results, scenario string) {
	runs, err := filepath.Glob(filepath.Join(results, scenario+"-????-??-??T*"))
	rig.Check(t, err)
	if len(runs) != 1 {
		t.Fatalf("it ran %d times", len(runs))
	}
	var checks []struct{ ID, Status, Description, ErrorMessage string }
	rig.Check(t, json.Unmarshal(read(t, runs[0], "checks.json"), &checks))
	succeeded := false
	for _, check := range checks {
		switch check.Status {
		case "SUCCESS":
			succeeded = true
		case "INFO", "SKIPPED":
		default:
			t.Errorf("%+v", check)
		}
	}
	if !succeeded {
		t.Error("no check succeeded")
	}
	finished := string(read(t, runs[0], "stdout.txt")) == "finished\n"
	if want := !slices.Contains(refused, scenario); finished != want {
		t.Errorf("the assistant finished its work: %t, want %t", finished, want)
	}
	t.Logf("%s", read(t, runs[0], "stderr.txt"))
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	rig.Check(t, err)
	return data
}
