package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/app/control"
	"perch/tests/internal/rig"
)

var routes = []string{"/mcp", "/servers/go/mcp"}

func requireStatus(t *testing.T, want int, url string, headers ...string) {
	t.Helper()
	if reply := rig.Post(t, url, rig.Initialize, headers...); reply.Status != want {
		t.Fatalf("%s with %q: want status %d, got %+v", url, headers, want, reply)
	}
}

func TestTheEndpointNeedsItsToken(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t, rig.Conformance(t).Entry("go"))
	token := perch.Token()
	for _, route := range routes {
		url := perch.URL(route)
		requireStatus(t, http.StatusUnauthorized, url)
		for _, wrong := range []string{"", "wrong", token[:len(token)-1], token + "x"} {
			requireStatus(t, http.StatusUnauthorized, url, rig.Bearer(wrong))
		}
		requireStatus(t, http.StatusOK, url, rig.Bearer(token))
	}
}

func TestAForeignHostOrOriginIsRefusedWithOrWithoutTokens(t *testing.T) {
	t.Parallel()
	for _, auth := range []string{`auth = "token"`, rig.NoAuth} {
		t.Run(auth, func(t *testing.T) {
			t.Parallel()
			perch := rig.Start(t, auth, rig.Conformance(t).Entry("go"))
			token := rig.Bearer(perch.Token())
			port := strings.TrimPrefix(perch.Listen, "127.0.0.1")
			for _, route := range routes {
				for _, foreign := range []string{
					"Host: other.example", "Host: other.example" + port, "Host: localhost.other.example" + port,
					"Origin: https://other.example", "Origin: http://127.0.0.1.other.example" + port, "Origin: null",
				} {
					requireStatus(t, http.StatusForbidden, perch.URL(route), token, foreign)
				}
				for _, own := range []string{"Host: localhost" + port, "Origin: http://" + perch.Listen} {
					requireStatus(t, http.StatusOK, perch.URL(route), token, own)
				}
			}
		})
	}
}

func TestRotatingTheTokenShutsOutTheOldOneAtOnce(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t)
	old := perch.Token()
	requireStatus(t, http.StatusOK, perch.URL("/mcp"), rig.Bearer(old))

	printed := perch.Run("token", "--rotate")
	fresh := perch.Token()
	if printed != fresh+"\n" || fresh == old {
		t.Fatalf("rotating printed %q; the token was %q and is %q", printed, old, fresh)
	}
	requireStatus(t, http.StatusUnauthorized, perch.URL("/mcp"), rig.Bearer(old))
	requireStatus(t, http.StatusOK, perch.URL("/mcp"), rig.Bearer(fresh))
}

func TestEachDoorOpensOnlyToItsOwnKey(t *testing.T) {
	t.Parallel()
	perch := rig.Start(t)
	data, err := os.ReadFile(filepath.Join(perch.Home, "control.json"))
	rig.Check(t, err)
	var address control.Address
	rig.Check(t, json.Unmarshal(data, &address))

	requireStatus(t, http.StatusUnauthorized, perch.URL("/mcp"), rig.Bearer(address.Secret))
	for key, admitted := range map[string]bool{address.Secret: true, perch.Token(): false} {
		reply := rig.Request(t, http.MethodGet, "http://"+address.Host+"/v1/status", "", rig.Bearer(key))
		if (reply.Status == http.StatusOK) != admitted {
			t.Errorf("the control API answered %q with %+v", key, reply)
		}
	}
}

func TestOnlyLoopbackAddressesPassTheCheck(t *testing.T) {
	t.Parallel()
	perch := rig.New(t)
	perch.Listen = strings.Replace(perch.Listen, "127.0.0.1", "0.0.0.0", 1)
	perch.Write()
	result := perch.Try("check")
	if result.Code != 1 {
		t.Errorf("perch check ended with status %d", result.Code)
	}
	rig.RequireText(t, result.Output(), "listen", "127.0.0.1")
}
