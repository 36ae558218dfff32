package supervisor

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"perch/transport"
)

const (
	// slotTime is how long one start may hold others back, so that a slow server does not.
	slotTime = time.Second
	// downloadTime is how long a start waits for another that fetches the same package.
	downloadTime = 20 * time.Second
)

// starts caps how many children are launched at once.
type starts struct {
	slots chan struct{}

	mu       sync.Mutex
	fetching map[string]chan struct{} // by npx package; closed when its first start is over
}

func newStarts() *starts {
	return &starts{slots: make(chan struct{}, max(4, runtime.NumCPU())), fetching: map[string]chan struct{}{}}
}

// admit waits until a server may start, and returns the function that says how it went.
func (s *starts) admit(ctx context.Context, config transport.Config) (release func(succeeded bool)) {
	if config.Type != transport.Stdio {
		return func(bool) {}
	}
	fetched := s.awaitPackage(ctx, npxPackage(config.Command))
	select {
	case s.slots <- struct{}{}:
	case <-ctx.Done():
		return fetched
	}
	free := sync.OnceFunc(func() { <-s.slots })
	timer := time.AfterFunc(slotTime, free)
	return func(succeeded bool) {
		timer.Stop()
		free()
		fetched(succeeded)
	}
}

// awaitPackage lets one start of a package go first: two that install it at
// once corrupt the folder that npx keeps for it.
func (s *starts) awaitPackage(ctx context.Context, name string) (done func(succeeded bool)) {
	if name == "" {
		return func(bool) {}
	}
	s.mu.Lock()
	first, taken := s.fetching[name]
	if !taken {
		first = make(chan struct{})
		s.fetching[name] = first
	}
	s.mu.Unlock()
	if taken {
		select {
		case <-first:
		case <-time.After(downloadTime):
		case <-ctx.Done():
		}
		return func(bool) {}
	}
	return func(succeeded bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		close(first)
		if !succeeded {
			delete(s.fetching, name)
		}
	}
}

func npxPackage(command transport.Command) string {
	if strings.TrimSuffix(strings.ToLower(filepath.Base(command.Path)), ".cmd") != "npx" {
		return ""
	}
	for _, arg := range command.Args {
		if !strings.HasPrefix(arg, "-") {
			return arg
		}
	}
	return ""
}
