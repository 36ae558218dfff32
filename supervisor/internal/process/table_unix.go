//go:build unix

package process

import (
	"sync"
	"time"
	"weak"
)

// A processID names one process for good, which a pid alone does not.
type processID struct {
	pid     int
	started uint64 // in the system's own unit
}

type entry struct {
	processID
	parent, session int
	dead            bool // and not yet waited for
	mark            func() mark
}

// A table is one reading of the system's processes.
type table struct {
	begun    time.Time
	entries  []*entry
	children map[int][]*entry // by parent
}

var latest struct {
	sync.Mutex
	table weak.Pointer[table]
}

// readTable gives a reading begun after the call. Callers that wait together
// share one, which keeps stopping hundreds of servers cheap.
func readTable() *table {
	asked := time.Now()
	latest.Lock()
	defer latest.Unlock()
	if t := latest.table.Value(); t != nil && t.begun.After(asked) {
		return t
	}
	t := &table{begun: time.Now(), children: map[int][]*entry{}}
	t.entries = listProcesses()
	for _, e := range t.entries {
		e.mark = sync.OnceValue(func() mark { return readMark(e.pid) })
		t.children[e.parent] = append(t.children[e.parent], e)
	}
	latest.table = weak.Make(t)
	return t
}

// hasSession says whether the session that leader began goes on. While it has
// a member, the system gives its number to no new process.
func (t *table) hasSession(leader processID) bool {
	inhabited := false
	for _, e := range t.entries {
		if e.pid == leader.pid && e.processID != leader {
			return false
		}
		inhabited = inhabited || e.session == leader.pid
	}
	return inhabited
}
