package activity

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"perch/app/control"
	"perch/tests/internal/rig"
)

func TestCallsOfBothErasOutliveARestartAndAreFiltered(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.Conformance(t).Entry("demo"))
	perch.WaitRunning("demo")
	require.NoFileExists(t, filepath.Join(perch.Home, "activity.db"))
	for _, era := range rig.Eras {
		client := perch.Connect("/mcp", era)
		client.Call("demo__test_simple_text", nil)
		require.NoError(t, client.Close())
	}
	perch.Try("call", "demo", "test_error_handling")
	perch.Stop()
	perch.Serve()

	table := perch.Run("activity", "--since", "1d", "--server", "demo")
	require.Equal(t, 2, strings.Count(table, "test_simple_text"), table)
	var failed control.Activity
	require.NoError(t, json.Unmarshal([]byte(perch.Run("activity", "--outcome", "tool_error", "--json")), &failed))
	require.Equal(t, "test_error_handling", failed.Tool)
	require.NotEmpty(t, failed.Assistant)
	require.Positive(t, failed.ResponseBytes)
	require.Empty(t, failed.Result)
	rig.RequireText(t, perch.Try("activity", "--assistant", "nobody").Stderr, "No recorded calls match")
	rig.RequireText(t, perch.Try("activity", "--since", "soon").Stderr, "like 30m")
	rig.RequireText(t, perch.Try("activity", "--outcome", "bad").Stderr, "tool_error")
}

func TestFollowingShowsNewCallsWithTheirContentUntilPerchStops(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, "[activity]\nstore_content = true", rig.Conformance(t).Entry("demo"))
	perch.WaitRunning("demo")
	follow := perch.Command("activity", "-f", "--json")
	out, err := follow.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, follow.Start())
	lines := bufio.NewScanner(out)
	for range 2 {
		perch.Run("call", "demo", "test_simple_text")
		require.True(t, lines.Scan())
		rig.RequireText(t, lines.Text(), `"outcome":"ok"`, "simple text response")
	}
	perch.Stop()
	require.False(t, lines.Scan())
	require.Error(t, follow.Wait())
}

func TestARecordThatCannotBeWrittenFailsNoCall(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.Conformance(t).Entry("demo"))
	perch.WaitRunning("demo")
	path := filepath.Join(perch.Home, "activity.db")
	callAndExpect := func(warning string) {
		perch.Run("call", "demo", "test_simple_text")
		perch.Wait(warning, func(s control.Status) bool { return strings.Contains(strings.Join(s.Warnings, "\n"), warning) })
	}
	require.NoError(t, os.Mkdir(path, 0o700))
	callAndExpect("cannot be written")
	require.NoError(t, os.Remove(path))
	rig.Replace(t, path, strings.Repeat("rubbish ", 999))
	callAndExpect("activity.db.damaged")
	rig.RequireText(t, perch.Run("activity"), "test_simple_text")
}
