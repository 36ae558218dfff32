package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"perch/app/control"
	"perch/registry"
	"perch/supervisor"
)

// trialTime bounds the trial of all servers.
const trialTime = 20 * time.Second

func (e *exam) checkServers(ctx context.Context) (findings []Finding) {
	var servers []control.Server
	switch {
	case e.daemon != nil:
		servers = e.daemon.Servers
	case e.registry == nil || e.daemonErr != nil: // a silent daemon may be running them
		return []Finding{e.notChecked()}
	default:
		var err error
		if servers, err = e.try(ctx); err != nil {
			return []Finding{{Level: Problem, Detail: err.Error(), NextStep: "Check the folder for temporary files."}}
		}
	}
	for _, server := range servers {
		findings = append(findings, e.judge(server))
		for _, tool := range server.Withheld {
			findings = append(findings, Finding{Subject: server.Name, Level: Warning, Detail: "the tool " + tool.Tool + " is withheld: " + tool.Reason})
		}
	}
	return findings
}

// try gives each enabled server one attempt, and stops them all.
func (e *exam) try(ctx context.Context) (servers []control.Server, err error) {
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	trials, err := supervisor.Try(ctx, supervisor.Options{Version: e.version + "+" + rand.Text(), Sources: e.sources(), Redact: e.store.Redact}, e.registry.Servers...)
	for i, trial := range trials {
		status := trial.Status
		tried := control.Server{Name: e.registry.Servers[i].Name, State: control.State(status.State), Protocol: status.Protocol,
			Tools: len(trial.Offer.Items(supervisor.Tools))}
		if problem := status.Problem; problem != nil {
			tried.Error, tried.ErrorCode, tried.NextStep = problem.Cause, problem.Code, problem.NextStep
			if strings.Contains(tried.NextStep, "`perch logs ") {
				tried.NextStep += " That command needs Perch to be running."
			}
		}
		servers = append(servers, tried)
	}
	return servers, err
}

func (e *exam) sources() registry.Sources {
	return registry.Sources{Env: supervisor.LookupEnv, Secret: e.store.Lookup, Home: e.userHome, Dir: e.userHome}
}

func (e *exam) judge(server control.Server) Finding {
	finding := Finding{Subject: server.Name, Level: OK, Code: server.ErrorCode, NextStep: server.NextStep}
	tools := english.Plural(server.Tools, "tool", "")
	switch {
	case server.Error != "":
		finding.Level, finding.Detail = Problem, e.quotable(server)
	case server.State == control.Disabled:
		finding.Level, finding.Detail = Note, "disabled"
	case server.State == control.Idle:
		finding.Detail = "idle until it is called, with " + tools
	case server.State != control.Running:
		finding.Level, finding.Detail, finding.NextStep = Warning, "still starting", "A first download can take a while; try again later."
	case e.daemon == nil:
		finding.Detail = fmt.Sprintf("starts, with %s (protocol %s)", tools, server.Protocol)
	default:
		finding.Detail = fmt.Sprintf("running, with %s (protocol %s, %s)", tools, server.Protocol, english.Plural(server.Restarts, "restart", ""))
	}
	return finding
}

// quotable leaves out a server's own words when the daemon gave it values that
// cannot be known here, and so cannot be hidden.
func (e *exam) quotable(server control.Server) string {
	if e.daemon == nil || slices.Contains([]string{"missing_variable", "missing_secret", "keychain_locked", "command_not_found"}, server.ErrorCode) {
		return server.Error
	}
	if e.registry != nil {
		entry, found := e.registry.Server(server.Name)
		if found && !strings.Contains(fmt.Sprint(entry.Args, entry.Env, entry.URL, entry.Headers), "${") {
			return server.Error
		}
	}
	if end := strings.IndexAny(server.Error, ":\"\n"); end >= 0 {
		return strings.TrimSpace(server.Error[:end]) + " (`perch status` has the rest, which may hold a secret)"
	}
	return server.Error
}
