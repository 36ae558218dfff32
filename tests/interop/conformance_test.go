package interop

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"perch/tests/internal/rig"
)

func TestOfficialSuitePassesWithASharedChild(t *testing.T) {
	for _, run := range []struct {
		revision, protocol string
		required           int
		unscored           []string
	}{
		// The server's sampling and elicitation tools work only on a legacy link.
		{rig.Legacy, rig.Legacy, 30, nil},
		{rig.Modern, "auto", 37, []string{"http-header-validation", "http-custom-header-server-validation"}},
	} {
		t.Run(run.revision, func(t *testing.T) {
			t.Parallel()
			required := requiredScenarios(t, run.revision)
			requireEqual(t, len(required), run.required)

			perch := rig.Start(t, rig.NoAuth, rig.Conformance(t).Entry("subject", `protocol = "`+run.protocol+`"`))
			pids := perch.WaitRunning("subject")
			results := t.TempDir()
			command := rig.NodeCommand(t, "conformance", "server", "--url", perch.URL("/servers/subject/mcp"),
				"--requirements", run.revision, "--output-dir", results)
			cmd := exec.Command(command[0], command[1:]...)
			cmd.Dir, cmd.Env = perch.Dir, perch.Env
			if result := rig.Run(t, cmd); result.Code != 0 {
				t.Errorf("the suite ended with status %d:\n%s", result.Code, result.Output())
			}
			for _, scenario := range append(required, run.unscored...) {
				t.Run(scenario, func(t *testing.T) { requirePassed(t, results, scenario) })
			}
			perch.RequireUndisturbed(pids)
		})
	}
}

func requiredScenarios(t *testing.T, revision string) []string {
	data, err := os.ReadFile(filepath.Join(rig.Root(), "tests", "node_modules", "@modelcontextprotocol", "conformance", "requirements", revision+".yaml"))
	rig.Check(t, err)
	var requirements struct{ Server []string }
	rig.Check(t, yaml.Unmarshal(data, &requirements))
	return requirements.Server
}

// requirePassed wants one run of the scenario, in which something succeeded and nothing failed.
func requirePassed(t *testing.T, results, scenario string) {
	files, err := filepath.Glob(filepath.Join(results, "server-"+scenario+"-????-??-??T*", "checks.json"))
	rig.Check(t, err)
	if len(files) != 1 {
		t.Fatalf("it ran %d times", len(files))
	}
	data, err := os.ReadFile(files[0])
	rig.Check(t, err)
	var checks []struct{ ID, Status, ErrorMessage string }
	rig.Check(t, json.Unmarshal(data, &checks))
	succeeded := false
	for _, check := range checks {
		switch check.Status {
		case "SUCCESS":
			succeeded = true
		case "INFO", "SKIPPED":
			t.Logf("%+v", check)
		default:
			t.Errorf("%+v", check)
		}
	}
	if !succeeded {
		t.Errorf("no check succeeded:\n%s", data)
	}
}
