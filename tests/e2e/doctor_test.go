package e2e

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"perch/app/control"
	"perch/tests/internal/rig"
)

func TestDoctorTriesServersOnlyWhenNoDaemonRuns(t *testing.T) {
	t.Parallel()
	counted := shellPeer(`echo $$ >>starts; exec "$@"`, rig.Conformance(t).Command...)
	perch := rig.New(t, counted.Entry("on"), counted.Entry("off", "enabled = false"))
	requireStarts := func(want int) {
		t.Helper()
		if pids, _ := os.ReadFile(filepath.Join(perch.Dir, "starts")); len(strings.Fields(string(pids))) != want {
			t.Fatalf("want %d starts, got %q", want, pids)
		}
	}
	report := perch.Run("doctor")
	rig.RequireText(t, report, "daemon: not running", "is free", "runtime node: v", "server on: starts, with", "server off: disabled", "No problems")
	requireStarts(1)

	perch.Serve()
	pids := perch.WaitRunning("on")
	rig.RequireText(t, gjson.Get(perch.Run("doctor", "--json"), `findings.#(subject=="on").detail`).Str, "running, with")
	requireStarts(2)
	perch.RequireUndisturbed(pids)
}

func failingDoctor(t *testing.T, perch *rig.Perch, args ...string) string {
	t.Helper()
	result := perch.Try(append([]string{"doctor"}, args...)...)
	if result.Code != 1 || strings.Contains(result.Output(), "hush") || strings.Contains(result.Output(), perch.Dir) {
		t.Fatalf("want status 1, no secret and no home folder; got %d:\n%s", result.Code, result.Output())
	}
	return result.Stdout
}

func TestDoctorFindsATakenPortAnOpenTokenFileAndABadRegistry(t *testing.T) {
	t.Parallel()
	perch := rig.New(t)
	perch.Token()
	rig.Check(t, os.Chmod(filepath.Join(perch.Home, "tokens.json"), 0o644))
	taken, err := net.Listen("tcp", perch.Listen)
	rig.Check(t, err)
	defer taken.Close()
	rig.RequireText(t, failingDoctor(t, perch), "problem  port:", "problem  permissions:", "tokens.json")
	for _, mistake := range []string{`url = "ftp://hush@127.0.0.1/?hush"`, `url = hush`, "command = 'x'\nargs = 'hush it'", "command = 'x --pin hush'\nstart = 'hush'"} {
		perch.Write("[servers.x]", mistake)
		rig.RequireText(t, failingDoctor(t, perch), "problem  registry:", "registry.toml:")
	}
}

func TestDoctorsReportIsSafeToPaste(t *testing.T) {
	t.Parallel()
	child := shellPeer(`echo "got $* $A $B in $PWD" >&2; exit 1`, "--token", "hush-one", "--api-key=hush-two", "hush_a1B2c3D4e5F6g7H8i9J0")
	child.Env = map[string]string{"A": "hush-three"}
	referring := shellPeer(`echo "got $B" >&2; exit 1`)
	referring.Env = map[string]string{"B": "${env:PIN}"}
	remote := handlerPeer(t, func(w http.ResponseWriter, req *http.Request) {
		_, password, _ := req.BasicAuth()
		http.Error(w, "refused "+password+" "+req.Header.Get("X-Id")+" "+req.FormValue("k"), http.StatusUnauthorized)
	})
	remote.URL = strings.Replace(remote.URL, "//", "//ann:hush-four@", 1) + "/?k=hush-five"
	perch := rig.New(t, child.Entry("child"), referring.Entry("referring"), remote.Entry("remote", `headers = { X-Id = "hush-six" }`))
	without := perch.Env
	perch.Env = append(without[:len(without):len(without)], "PIN=hush-seven")
	report := failingDoctor(t, perch)
	rig.RequireText(t, report, "(exited_at_start)", "got --token [hidden]", " in ~\n", "got [hidden]", "refused [hidden] [hidden] [hidden]")

	perch.Serve()
	for _, name := range []string{"child", "referring", "remote"} {
		perch.WaitServer(name, "to fail", func(s control.Server) bool { return s.Error != "" })
	}
	perch.Env = without // only the daemon knows this secret now
	rig.RequireText(t, failingDoctor(t, perch, "--json"), `"healthy": false`, "may hold a secret", "got --token [hidden]")
}
