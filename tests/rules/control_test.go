package rules

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"perch/app/control"
	"perch/tests/internal/rig"
)

// controlRoutes reads the daemon's source, so that a new route cannot be left out.
func controlRoutes(t *testing.T) (routes [][]string) {
	files, err := filepath.Glob(filepath.Join(rig.Root(), "app", "internal", "daemon", "*.go"))
	rig.Check(t, err)
	pattern := regexp.MustCompile(`"([A-Z]+) (/v1/[^"]+)":`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		rig.Check(t, err)
		routes = append(routes, pattern.FindAllStringSubmatch(string(source), -1)...)
	}
	if len(routes) < 28 {
		t.Fatalf("found only %d control routes", len(routes))
	}
	return routes
}

func TestAnAssistantsTokenReachesNoControlFunction(t *testing.T) {
	perch := newChild(t).start()
	data, err := os.ReadFile(filepath.Join(perch.Home, "control.json"))
	rig.Check(t, err)
	var address control.Address
	rig.Check(t, json.Unmarshal(data, &address))
	token := rig.Bearer(perch.Token())
	equal(t, rig.Post(t, perch.URL("/mcp"), rig.Initialize, token).Status, http.StatusOK)
	equal(t, rig.Request(t, http.MethodGet, "http://"+address.Host+"/v1/status", "", rig.Bearer(address.Secret)).Status, http.StatusOK)

	for _, route := range controlRoutes(t) {
		for host, want := range map[string]int{address.Host: http.StatusForbidden, perch.Listen: http.StatusNotFound} {
			if got := rig.Request(t, route[1], "http://"+host+route[2]+"?server=s", "{}", token).Status; got != want {
				t.Errorf("%s %s on %s gave %d, want %d", route[1], route[2], host, got, want)
			}
		}
	}
}
