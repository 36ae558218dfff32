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
	downloadTime = time.Minute
)

// starts caps how many children are launched at once.
type starts struct {
	slots chan struct{}

	mu       sync.Mutex
	fetching map[string]*fetch // by npx package
}

// fetch is the first start of a package.
type fetch struct {
	over      chan struct{}
	succeeded bool
}

func newStarts() *starts {
	return &starts{slots: make(chan struct{}, max(4, runtime.NumCPU())), fetching: map[string]*fetch{}}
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
	tooLong := time.After(downloadTime)
	for {
		s.mu.Lock()
		first, taken := s.fetching[name]
		if !taken {
			first = &fetch{over: make(chan struct{})}
			s.fetching[name] = first
		}
		s.mu.Unlock()
		if !taken {
			return func(succeeded bool) {
				s.mu.Lock()
				defer s.mu.Unlock()
				if first.succeeded = succeeded; !succeeded {
					delete(s.fetching, name)
				}
				close(first.over)
			}
		}
		select {
		case <-first.over:
			if !first.succeeded {
				continue // the package may still be missing, so again only one goes
			}
		case <-tooLong:
		case <-ctx.Done():
		}
		return func(bool) {}
	}
}

func npxPackage(command transport.Command) string {
	if strings.TrimSuffix(strings.ToLower(filepath.Base(command.Path)), ".cmd") != "npx" {
		return ""
	}
	for _, arg := range command.Args {
		if name, ok := strings.CutPrefix(arg, "--package="); ok {
			return name
		}
		if !strings.HasPrefix(arg, "-") {
			return arg
		}
	}
	return ""
}
