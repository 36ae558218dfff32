package gateway

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"perch/registry"
	"perch/supervisor"
)

// route is the part of Perch that a client has asked for and may have.
type route struct {
	server string     // "" for all of them, merged
	named  *selection // the profile that the client named, or nil
	bound  *selection // what its token allows, or nil
}

// origin is where a message came from.
type origin struct {
	assistant string
	route     route
}

// selection points to a profile as it is now, or to none, which allows
// everything. Sessions hold one, and so follow edits without noticing.
type selection struct {
	name    string
	current atomic.Pointer[profile]
}

type profile struct {
	registry.Profile
	servers map[string]bool
}

func newProfile(defined registry.Profile) *profile {
	p := &profile{defined, map[string]bool{}}
	for _, server := range defined.Servers {
		p.servers[server] = true
	}
	return p
}

func (s *selection) profile() *profile {
	if s == nil {
		return nil
	}
	return s.current.Load()
}

func (p *profile) includes(server string) bool { return p == nil || p.servers[server] }

func (p *profile) hasRules() bool { return p != nil && len(p.DisabledTools) > 0 }

func (p *profile) searches() bool { return p != nil && p.ToolMode == registry.SearchTools }

func (r route) merged() bool { return r.server == "" }

func (r route) includes(server string) bool {
	return (r.merged() || r.server == server) && r.named.profile().includes(server) && r.bound.profile().includes(server)
}

// hasRules reports whether disables can be true.
func (r route) hasRules() bool { return r.named.profile().hasRules() || r.bound.profile().hasRules() }

// disables reports whether a profile turns a tool off, by its plain or its merged name.
func (r route) disables(server, tool, merged string) bool {
	return slices.ContainsFunc([]*profile{r.named.profile(), r.bound.profile()}, func(p *profile) bool {
		return p.hasRules() && (p.ToolDisabled(server+separator+tool) || merged != "" && p.ToolDisabled(merged))
	})
}

// searches reports whether the route offers its tools through a search. One server's own route never does.
func (r route) searches() bool {
	return r.merged() && (r.named.profile().searches() || r.bound.profile().searches())
}

// pins reports whether search mode lists a tool all the same, by its plain or its merged name.
func (r route) pins(server, tool, merged string) bool {
	return slices.ContainsFunc([]*profile{r.named.profile(), r.bound.profile()}, func(p *profile) bool {
		return p != nil && (p.ToolPinned(server+separator+tool) || p.ToolPinned(merged))
	})
}

// disablesCall is disables where the merged name is not at hand.
func (r route) disablesCall(to target, client string) bool {
	if !r.hasRules() {
		return false
	}
	tools, merged := to.server.Offer(client).Items(supervisor.Tools), ""
	if i := slices.IndexFunc(tools, func(tool supervisor.Item) bool { return tool.Key == to.name }); i >= 0 {
		merged = mergedNames(to.server.Name(), tools)[i]
	}
	return r.disables(to.server.Name(), to.name, merged)
}

// members returns the enabled servers of a route, sorted by name.
func (g *Gateway) members(r route) []*supervisor.Server {
	var members []*supervisor.Server
	for _, server := range g.supervisor.Servers() {
		if r.includes(server.Name()) && server.Settings().Enabled {
			members = append(members, server)
		}
	}
	return members
}

// routeFor returns the route that an assistant asks for, or why not with an HTTP status.
func (g *Gateway) routeFor(a *access, who *assistant, server, profileName string) (route, int, error) {
	r := route{server: server, named: a.profiles[profileName], bound: &who.selection}
	bound := who.selection.profile()
	switch {
	case bound != nil && a.profiles[bound.Name] == nil:
		return r, http.StatusForbidden, fmt.Errorf("%s is bound to the profile %q, which no longer exists; connect it again", who.selection.name, bound.Name)
	case bound != nil && (profileName != "" && profileName != bound.Name || server != "" && !bound.includes(server)):
		return r, http.StatusForbidden, fmt.Errorf("%s may use only the profile %q", who.selection.name, bound.Name)
	case profileName != "" && r.named == nil:
		return r, http.StatusNotFound, fmt.Errorf("there is no profile named %.200q", profileName)
	case server != "" && g.supervisor.Server(server) == nil:
		return r, http.StatusNotFound, fmt.Errorf("there is no server named %.200q; `perch status` lists them", server)
	}
	return r, http.StatusOK, nil
}
