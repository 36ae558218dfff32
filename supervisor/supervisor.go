// Package supervisor keeps the servers of a registry alive, and carries calls
// to them.
//
// A [Server] is one entry of the registry. It runs as one instance, or as one
// for each client; each instance is a state machine with a goroutine of its
// own, so no server waits for another. An instance holds at most one link: a
// transport that has been through its handshake and knows its era. Callers see
// neither links nor eras.
package supervisor

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"perch/registry"
	"perch/supervisor/internal/process"
	"perch/transport"
)

// Options are what a supervisor needs from the program around it.
type Options struct {
	LogDir, CacheDir string
	// Sources expand the registry's values. Env defaults to the environment that
	// children get, and Home is the folder they start in.
	Sources registry.Sources
	// Version is the version that Perch gives in handshakes. It must be unique
	// to this run, since a server that gives it back is taken to be a loop.
	Version string
	// Prepare may adjust a transport's config, once its values are expanded. It may be nil.
	Prepare func(entry registry.Server, config *transport.Config) error
	// Redact hides secrets in what goes into logs, problems and the cache. It may be nil.
	Redact func(text string) string

	// These must not block, and may be nil.

	// StatusChanged says that some server's Status may have changed.
	StatusChanged func()
	// ListChanged says that a list changed: for one client, or for all if that is "".
	ListChanged func(server, client string, list List)
	// Announced gets an extension's notification that belongs to no call.
	Announced func(server string, m *transport.Message)
}

// Supervisor owns every server. It is safe for concurrent use.
type Supervisor struct {
	options Options
	info    json.RawMessage // Perch as a client
	launch  transport.Launcher
	starts  *starts
	isTrial bool // its servers need not be in the registry
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu        sync.RWMutex
	servers   []*Server // sorted by name; replaced, never changed
	retiring  []*Server
	stopWatch context.CancelFunc // of the watch for waking from sleep
}

// New returns a supervisor with no servers.
func New(options Options) *Supervisor {
	if options.Sources.Env == nil {
		options.Sources.Env = process.LookupEnv
	}
	if options.Redact == nil {
		options.Redact = func(text string) string { return text }
	}
	if options.StatusChanged == nil {
		options.StatusChanged = func() {}
	}
	if options.ListChanged == nil {
		options.ListChanged = func(string, string, List) {}
	}
	if options.Announced == nil {
		options.Announced = func(string, *transport.Message) {}
	}
	s := &Supervisor{
		options: options,
		info:    transport.Object{}.WithText("name", "perch").WithText("version", options.Version).JSON(),
		launch:  process.Launch,
		starts:  newStarts(),
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Apply makes the servers match the entries, and disturbs only those whose
// launch settings changed. It does not wait for any of them.
func (s *Supervisor) Apply(entries []registry.Server) {
	s.mu.Lock()
	defer s.options.StatusChanged()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return
	}
	kept := make(map[string]bool, len(entries))
	for _, entry := range entries {
		kept[entry.Name] = true
	}
	s.retiring = slices.DeleteFunc(s.retiring, (*Server).isGone)
	for _, server := range s.servers {
		if !kept[server.name] {
			server.retire()
			s.retiring = append(s.retiring, server)
		}
	}

	servers := make([]*Server, len(entries))
	networked := false
	for i, entry := range entries {
		if servers[i] = s.find(entry.Name); servers[i] != nil {
			servers[i].update(entry)
		} else {
			servers[i] = newServer(s, entry, s.predecessors(entry))
		}
		networked = networked || entry.Enabled && entry.Type != transport.Stdio
	}
	slices.SortFunc(servers, func(a, b *Server) int { return strings.Compare(a.name, b.name) })
	s.servers = servers
	s.watchForWaking(networked)
}

// predecessors are the removed servers that must be gone before this one
// starts, lest a rename run two copies of one child.
func (s *Supervisor) predecessors(entry registry.Server) []*Server {
	var before []*Server
	for _, old := range s.retiring {
		if strings.EqualFold(old.name, entry.Name) || fingerprint(old.Settings()) == fingerprint(entry) {
			before = append(before, old)
		}
	}
	return before
}

// Servers returns every server, sorted by name. The slice must not be changed.
func (s *Supervisor) Servers() []*Server {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.servers
}

// Server returns the server of that name, or nil.
func (s *Supervisor) Server(name string) *Server {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.find(name)
}

func (s *Supervisor) find(name string) *Server {
	i, found := slices.BinarySearchFunc(s.servers, name, func(server *Server, name string) int {
		return strings.Compare(server.name, name)
	})
	if !found {
		return nil
	}
	return s.servers[i]
}

// Release stops the instances of a client that has left.
func (s *Supervisor) Release(client string) {
	for _, server := range s.Servers() {
		if own := server.instanceOf(client); own != nil {
			own.end()
		}
	}
}

// Close stops every server, and returns when no process is left.
func (s *Supervisor) Close() {
	s.mu.Lock()
	if s.life.Err() == nil {
		s.end()
		for _, server := range s.servers {
			server.retire()
		}
	}
	s.mu.Unlock()
	s.running.Wait()
}
