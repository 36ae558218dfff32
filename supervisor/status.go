package supervisor

import (
	"slices"
	"time"

	"perch/supervisor/internal/process"
)

// State is where a server is in its life.
type State string

// The states of a server.
const (
	Disabled   State = "disabled"
	Idle       State = "idle" // it starts at the next call
	Starting   State = "starting"
	Running    State = "running"
	Retrying   State = "retrying" // between or in its quick retries
	Failed     State = "failed"
	NeedsLogin State = "needs_login"
)

// Status is what has been observed of a server.
type Status struct {
	State   State
	Problem *Problem
	// These describe a running server.
	Protocol  string
	PID       int
	Since     time.Time
	Heartbeat time.Duration // how long the last one took
	Instances int

	Restarts int // times that it came up again
}

// Status reports on the server or, if it has several instances, on the one that most needs attention.
func (s *Server) Status() Status {
	urgency := []State{Disabled, Idle, Starting, Running, Retrying, Failed, NeedsLogin}
	var status Status
	running, restarts := 0, 0
	for _, in := range s.instances() {
		one := in.status()
		if slices.Index(urgency, one.State) > slices.Index(urgency, status.State) {
			status = one
		}
		running, restarts = running+one.Instances, restarts+one.Restarts
	}
	status.Instances, status.Restarts = running, restarts
	return status
}

func (in *instance) status() Status {
	in.mu.Lock()
	status := Status{State: in.state, Problem: in.problem, Restarts: in.restarts}
	link := in.link
	in.mu.Unlock()
	if link != nil && link.usable.Err() != nil {
		status.State = Starting // a call may have been told of the failure before the instance's goroutine was
	} else if link != nil {
		status.Protocol, status.PID, status.Since, status.Instances = link.offered.Protocol, link.pid, link.since, 1
		status.Heartbeat = time.Duration(link.heartbeat.Load())
		if err := link.listProblem(); err != nil {
			status.Problem = in.server.diagnose(err, link.config, false)
		}
	}
	return status
}

// Memory measures the resident memory of each server's processes, by its name.
func (s *Supervisor) Memory() map[string]uint64 {
	var pids []int
	owners := map[int]string{}
	for _, server := range s.Servers() {
		for _, in := range server.instances() {
			if link := in.currentLink(); link != nil && link.pid != 0 {
				pids, owners[link.pid] = append(pids, link.pid), server.name
			}
		}
	}
	memory := map[string]uint64{}
	if len(pids) > 0 {
		for pid, size := range process.Memory(pids) {
			memory[owners[pid]] += size
		}
	}
	return memory
}
