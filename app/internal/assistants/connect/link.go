package connect

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"perch/app/control"
	"perch/app/internal/assistants/configfile"
	"perch/app/internal/home"
	"perch/app/internal/programs"
	"perch/app/internal/tokens"
	"perch/registry"
)

// entryName is Perch's name in an app's list of servers.
const entryName = "perch"

// link is all that an app must know to reach Perch.
type link struct {
	how             control.Connection
	endpoint, token string
	program         string
	env             map[string]string
}

func (c Connector) link(how control.Connection, reg *registry.Registry, token string) (link, error) {
	program, err := programs.CLI()
	return link{how, c.endpoint(reg), token, program, c.homeVariables()}, err
}

func (c Connector) endpoint(reg *registry.Registry) string {
	return cmp.Or(c.Endpoint, "http://"+reg.Endpoint.Listen+"/mcp")
}

// homeVariables lead the bridge to this home, since apps pass on little of their environment.
func (c Connector) homeVariables() map[string]string {
	if c.Places.Getenv(home.Variable) != "" {
		return map[string]string{home.Variable: c.Home.Config}
	}
	env := map[string]string{}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		if folder := c.Places.Getenv(name); folder != "" {
			env[name] = folder
		}
	}
	return env
}

// entry leads to one server, or with "" to all that the token reaches.
func (l link) entry(server string) configfile.Entry {
	if l.how.HTTP {
		address := l.endpoint
		if server != "" {
			address = strings.TrimSuffix(address, "/mcp") + "/servers/" + url.PathEscape(server) + "/mcp"
		}
		return configfile.Entry{URL: address, Headers: map[string]string{"Authorization": "Bearer " + l.token}}
	}
	args := []string{"stdio", "--assistant", l.how.App}
	if server != "" {
		args = append(args, "--server", server)
	}
	return configfile.Entry{Command: l.program, Args: args, Env: l.env}
}

// isOurs tells an entry that Perch wrote from one that has since taken its name.
func isOurs(entry configfile.Entry, app string) bool {
	flag := slices.Index(entry.Args, "--assistant")
	return flag >= 0 && slices.Contains(entry.Args[flag:], app) || strings.HasPrefix(entry.Headers["Authorization"], "Bearer perch_")
}

// Snippets are the two ways to enter Perch in an app by hand.
type Snippets struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

var strangerName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// Introduce gives a token to an app that Perch does not know. Disconnect revokes it.
func (c Connector) Introduce(name, profile string) (snippets Snippets, err error) {
	if !strangerName.MatchString(name) || name == tokens.Default {
		return snippets, fmt.Errorf("%q cannot name an app; choose a word of letters, digits and hyphens, other than %q", name, tokens.Default)
	}
	how := control.Connection{App: name, Profile: profile}
	err = c.withGrant(how, func(book *ledger, _ *registry.Registry, to link) error {
		bridge := to.entry("")
		to.how.HTTP = true
		direct := to.entry("")
		snippets = Snippets{bridge.Command, bridge.Args, bridge.Env, direct.URL, direct.Headers}
		book.Apps[name] = &connection{How: how}
		return c.saveLedger(book)
	})
	return snippets, err
}
