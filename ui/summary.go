package ui

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"perch/app/control"
)

// health is the whole of Perch at a glance.
type health int

const (
	well health = iota
	starting
	needsAttention
	daemonDown
)

// summarize says how Perch is doing, naming the worst thing first.
func summarize(v view) (health, string) {
	count := map[control.State]int{}
	for _, server := range v.status.Servers {
		count[server.State]++
	}
	enabled := len(v.status.Servers) - count[control.Disabled]
	broken := count[control.Failed] + count[control.NeedsLogin]
	ready := count[control.Running] + count[control.Idle]

	switch {
	case v.link == connecting:
		return starting, "Perch is starting…"
	case v.link == down:
		return daemonDown, "Perch is not running"
	case v.status.EndpointError != "":
		return needsAttention, "Assistants cannot connect"
	case v.status.RegistryError != "":
		return needsAttention, "The registry has an error"
	case broken > 0:
		return needsAttention, english.Plural(broken, "server needs", "servers need") + " attention"
	case len(v.status.Servers) == 0:
		return well, "No servers yet"
	case enabled == 0:
		return well, "All servers are off"
	case ready < enabled:
		return starting, fmt.Sprintf("%d of %s ready", ready, english.Plural(enabled, "server", ""))
	default:
		return well, english.Plural(ready, "server", "") + " ready"
	}
}

// describe gives a server's state in a few words.
func describe(server control.Server) string {
	switch server.State {
	case control.Running:
		return "running, " + english.Plural(server.Tools, "tool", "")
	case control.NeedsLogin:
		return "needs login"
	default:
		return string(server.State)
	}
}
