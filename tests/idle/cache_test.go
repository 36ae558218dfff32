package idle

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"perch/app/control"
	"perch/tests/internal/rig"
)

// cached returns a stopped Perch that has seen all its servers once.
func cached(t testing.TB, servers, tools int, gate string, lines ...string) *rig.Perch {
	var entries []string
	for i := range servers {
		entries = append(entries, child(t, (tools+i)/servers, gate).Entry(fmt.Sprint("s", i), lines...))
	}
	perch := rig.Start(t, entries...)
	perch.Wait("every list", func(status control.Status) bool {
		return len(status.Servers) == servers &&
			!slices.ContainsFunc(status.Servers, func(s control.Server) bool { return s.Tools == 0 || s.State == control.Starting })
	})
	perch.Stop()
	return perch
}

// firstList starts the daemon and checks its first list.
func firstList(t testing.TB, perch *rig.Perch, tools int) {
	token := rig.Bearer(perch.Token())
	perch.Serve()
	session := rig.OpenSession(t, perch.URL("/mcp"), token)
	reply := rig.Post(t, perch.URL("/mcp"), `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, session...)
	if got := reply.Get("result.tools.#").Int(); got != int64(tools) {
		t.Fatalf("the first list has %d tools, want %d", got, tools)
	}
}

func TestTheFirstListIsCompleteBeforeAnyChildIsUp(t *testing.T) {
	t.Parallel()
	gate := t.TempDir()
	perch := cached(t, 3, 20, gate)
	closeGate(t, gate)
	firstList(t, perch, 20)
	for _, server := range perch.Status().Servers {
		if server.State != control.Starting {
			t.Errorf("%s is %s", server.Name, server.State)
		}
	}
}

func TestADamagedCacheIsDiscardedAndWrittenAgain(t *testing.T) {
	t.Parallel()
	perch := cached(t, 4, 8, t.TempDir(), `start = "on_demand"`)
	files, _ := filepath.Glob(filepath.Join(perch.Home, "cache", "lists", "*.json"))
	for i, damage := range []string{"", `{"version":1,"capab`, `{"version":99}`, `{"version":1,"capabilities":{},"lists":{"tools/list":{"tools":7}}}`} {
		rig.Check(t, os.WriteFile(files[i], []byte(damage), 0o600))
	}
	perch.Serve()
	for i := range files {
		perch.WaitServer(fmt.Sprint("s", i), "to be known again", func(s control.Server) bool { return s.State == control.Idle && s.Tools == 2 })
	}
	perch.Stop()
	firstList(t, perch, 8)
	if left := perch.Descendants(); len(left) > 0 {
		t.Errorf("with a good cache, the daemon still started %v", left)
	}
}
