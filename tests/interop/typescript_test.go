package interop

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"perch/tests/internal/rig"
)

func TestTypeScriptClientsReachServersOfBothEras(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.NoAuth,
		startProbe(t, "stdio", rig.Legacy).Entry("legacy"), startProbe(t, "stdio", rig.Modern).Entry("modern"))
	perch.WaitRunning("legacy", "modern")
	script := filepath.Join(rig.Root(), "tests", "interop", "testdata", "client.mjs")

	type outcome struct {
		Instructions, Echo, Answers string
		Media                       []string
	}
	for _, client := range []struct{ sdk, era, channel string }{
		{"1.x", "legacy", "mcp"}, {"1.x", "legacy", "sse"}, {"1.x", "legacy", "stdio"},
		{"2.x", "legacy", "mcp"}, {"2.x", "modern", "mcp"}, {"2.x", "modern", "stdio"},
	} {
		t.Run(client.sdk+" "+client.era+" "+client.channel, func(t *testing.T) {
			cmd := exec.Command(rig.Node(t), script, client.sdk, client.era, client.channel, perch.URL(""), perch.Program, "legacy", "modern")
			cmd.Dir, cmd.Env = perch.Dir, perch.Env
			result := rig.Run(t, cmd)
			if result.Code != 0 {
				t.Fatalf("the client ended with status %d:\n%s", result.Code, result.Output())
			}
			var got map[string]outcome
			rig.Check(t, json.Unmarshal([]byte(result.Stdout), &got))
			want := outcome{probeInstructions, "héllo 世界", "typed:robin sampled:wren accept", []string{"image/png iVBORwD/", "audio/wav UklGRgD+"}}
			requireEqual(t, got, map[string]outcome{"legacy": want, "modern": want})
		})
	}
}
