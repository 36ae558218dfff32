package daemon

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"perch/app/control"
	"perch/supervisor"
)

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (d *daemon) status() control.Status {
	revision := d.revision.Load() // first, so that what follows is no older
	reg, registryErr := d.loaded()
	url, endpointErr := d.endpoint.state()
	status := control.Status{
		Version: d.options.Version, PID: os.Getpid(),
		Endpoint: url, EndpointError: errorText(endpointErr),
		Registry: d.options.Home.Registry(), RegistryError: errorText(registryErr),
		Logs: filepath.Dir(d.options.Home.DaemonLog()), Revision: revision,
		Warnings: []string{}, Servers: []control.Server{},
	}
	if reg != nil {
		for _, warning := range reg.Warnings {
			status.Warnings = append(status.Warnings, warning.Error())
		}
	}
	for _, server := range d.supervisor.Servers() {
		status.Servers = append(status.Servers, serverStatus(server))
	}
	for _, f := range d.features {
		if f.describe != nil {
			f.describe(&status)
		}
	}
	return status
}

func serverStatus(server *supervisor.Server) control.Server {
	observed, settings := server.Status(), server.Settings()
	status := control.Server{
		Name: server.Name(), State: control.State(observed.State), Type: string(settings.Type),
		Protocol: observed.Protocol, PID: observed.PID, StartedAt: observed.Since, Restarts: observed.Restarts,
		HeartbeatMS: float64(observed.Heartbeat) / float64(time.Millisecond), Instances: observed.Instances,
	}
	if problem := observed.Problem; problem != nil {
		status.Error, status.ErrorCode, status.NextStep = problem.Cause, problem.Code, problem.NextStep
	}
	for _, tool := range server.Offer("").Items(supervisor.Tools) {
		if tool.Fault != "" {
			status.Withheld = append(status.Withheld, control.Withheld{Tool: tool.Key, Reason: tool.Fault})
		} else if !settings.ToolDisabled(tool.Key) {
			status.Tools++
		}
	}
	return status
}

// broadcast tells any number of watchers that the status changed, and waits for none.
type broadcast struct {
	mu   sync.Mutex
	next chan struct{}
}

func (b *broadcast) notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// changed returns a channel that the next change closes.
func (b *broadcast) changed() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}
