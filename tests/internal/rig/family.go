package rig

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// family remembers a daemon's descendants, which cannot be told from other
// processes once their parents have gone.
type family struct {
	mu      sync.Mutex
	members map[int32]*process.Process
}

func (f *family) note(ancestor int) {
	pids, _ := process.Pids()
	children := map[int32][]int32{}
	for _, pid := range pids {
		if parent, err := (&process.Process{Pid: pid}).Ppid(); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.members == nil {
		f.members = map[int32]*process.Process{}
	}
	for queue := children[int32(ancestor)]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		if member, err := process.NewProcess(queue[0]); err == nil {
			f.members[member.Pid] = member
		}
	}
}

// requireGone fails the test for each member that still runs, and ends it.
func (f *family) requireGone(t testing.TB) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = poll(15*time.Second, func() error {
		maps.DeleteFunc(f.members, func(_ int32, member *process.Process) bool { return !alive(member) })
		if len(f.members) > 0 {
			return fmt.Errorf("%d left", len(f.members))
		}
		return nil
	})
	for pid, member := range f.members {
		command, _ := member.Cmdline()
		t.Errorf("the daemon left process %d behind: %s", pid, command)
		_ = member.Kill()
	}
}

// alive is false for a zombie, and for another process that has the same id.
func alive(p *process.Process) bool {
	running, _ := p.IsRunning()
	status, _ := p.Status()
	return running && !slices.Contains(status, process.Zombie)
}

// Alive reports whether a process runs.
func Alive(pid int) bool {
	p, err := process.NewProcess(int32(pid))
	return err == nil && alive(p)
}

// WaitGone waits for a process to end.
func WaitGone(t testing.TB, pid int) {
	t.Helper()
	Eventually(t, func() error {
		if Alive(pid) {
			return fmt.Errorf("process %d still runs", pid)
		}
		return nil
	})
}
