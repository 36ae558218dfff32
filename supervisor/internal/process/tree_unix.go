//go:build unix

package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// A tree is a main process, started in a session of its own, and its family.
type tree struct {
	pid     int
	cmd     *exec.Cmd
	family  *family
	unwatch func()
	ending  sync.Once
}

func startTree(p program, files stdio) (*tree, error) {
	id := identity{mark: newMark()}
	p.env.set(markVariable, id.mark.String())
	if p.dir != "" {
		p.env.set("PWD", p.dir)
	}
	// The watcher learns the mark first, so no process is ever unwatched.
	unwatchMark, err := watch(id)
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: p.path, Args: append([]string{p.path}, p.args...), Env: p.env.entries(), Dir: p.dir,
		Stdin: files[0], Stdout: files[1], Stderr: files[2],
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		unwatchMark()
		return nil, explainStart(err)
	}
	pid := cmd.Process.Pid
	stamp(pid, id.mark)
	id.leader = processID{pid: pid}
	if leader, ok := inspect(pid); ok { // the pid is ours until we wait for it
		id.leader = leader.processID
	}
	t := &tree{pid: pid, cmd: cmd, family: newFamily(id), unwatch: unwatchMark}
	if unwatch, err := watch(id); err == nil {
		unwatchMark()
		t.unwatch = unwatch
	}
	return t, nil
}

func explainStart(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case errors.Is(err, syscall.ENOENT):
		return fmt.Errorf("its interpreter is missing (%w): check its #! line, also for a Windows line ending", err)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("it is no program for this system (%w): if it is a script, set command to its interpreter", err)
	}
	return err
}

func (t *tree) wait() (code int, signal string) {
	_ = t.cmd.Wait() // the state says more
	state := t.cmd.ProcessState
	if state == nil {
		return -1, ""
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -1, status.Signal().String()
	}
	return state.ExitCode(), ""
}

// remember notes who belongs to the tree while their parents can still show it.
func (t *tree) remember() { t.family.members(readTable()) }

func (t *tree) end(patience time.Duration) {
	t.ending.Do(func() {
		endFamilies([]*family{t.family}, patience)
		_ = t.cmd.Process.Kill() // in case the process table hides it
	})
}

func (t *tree) release() { t.unwatch() }

func treeMemory(trees []*tree) map[int]uint64 {
	table := readTable()
	memory := make(map[int]uint64, len(trees))
	for _, t := range trees {
		var total uint64
		for _, member := range t.family.members(table) {
			total += residentBytes(member.pid)
		}
		memory[t.pid] = total
	}
	return memory
}
