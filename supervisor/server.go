package supervisor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"perch/registry"
	"perch/supervisor/internal/process"
	"perch/supervisor/internal/serverlog"
	"perch/transport"
)

// maxInstances bounds the processes that scope = "client" can start for one server.
const maxInstances = 64

// Server is one entry of the registry, alive.
type Server struct {
	name       string
	supervisor *Supervisor
	log        *serverlog.Log
	settings   atomic.Pointer[registry.Server]
	life       context.Context
	end        context.CancelFunc
	running    sync.WaitGroup
	before     []*Server // must be gone before this one starts
	gone       chan struct{}
	// shared serves every client or, under scope = "client", only learns the lists.
	shared *instance
	// probeHarms remembers a legacy child that exits or hangs on server/discover.
	probeHarms atomic.Bool
	// answersLate remembers a child that seemed to hang on it, and did no better without.
	answersLate atomic.Bool

	saving sync.Mutex
	saved  string // the digest of the cache file

	mu        sync.Mutex
	own       map[string]*instance // by client
	stopWatch context.CancelFunc
}

func newServer(supervisor *Supervisor, entry registry.Server, before []*Server) *Server {
	s := &Server{
		name:       entry.Name,
		supervisor: supervisor,
		log:        serverlog.Open(supervisor.options.LogDir, entry.Name),
		before:     before,
		gone:       make(chan struct{}),
		own:        map[string]*instance{},
	}
	s.log.Redact = supervisor.options.Redact
	s.settings.Store(&entry)
	s.life, s.end = context.WithCancel(supervisor.life)
	s.shared = newInstance(s, nil)
	if len(before) == 0 {
		s.loadCache()
	}
	s.shared.start()
	s.watchFiles()
	return s
}

// Name returns the server's name in the registry.
func (s *Server) Name() string { return s.name }

// Settings returns the server's entry.
func (s *Server) Settings() registry.Server { return *s.settings.Load() }

func (s *Server) update(entry registry.Server) {
	old := *s.settings.Swap(&entry)
	if reflect.DeepEqual(old, entry) {
		return
	}
	if fingerprint(old) != fingerprint(entry) {
		s.probeHarms.Store(false)
	}
	relaunch := !old.SameLaunch(entry) || old.Enabled != entry.Enabled
	for _, in := range s.instances() {
		switch {
		case in != s.shared && (!entry.Enabled || entry.Scope != registry.PerClient):
			in.end()
		case relaunch || in.hasFailed():
			in.restart(false)
		default:
			in.settingsChanged()
		}
	}
	s.watchFiles()
}

// retire stops a server that has left the registry.
func (s *Server) retire() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.supervisor.running.Go(func() {
		s.running.Wait()
		if s.supervisor.life.Err() == nil {
			_ = os.Remove(s.cachePath()) // another server may take the name
		}
		s.log.Close()
		close(s.gone)
	})
}

func (s *Server) isGone() bool {
	select {
	case <-s.gone:
		return true
	default:
		return false
	}
}

// Restart stops the server and starts it again, and returns how that went.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.available(); err != nil {
		return err
	}
	process.RefreshEnv() // a restart often follows the installing of a runtime
	s.probeHarms.Store(false)
	s.note("restart requested")
	for _, in := range s.instances() {
		in.restart(in == s.shared)
	}
	return s.shared.awaitAttempt(ctx)
}

// Retry restarts the server without waiting, as after a change of its credentials.
func (s *Server) Retry() {
	if s.available() != nil {
		return
	}
	for _, in := range s.instances() {
		in.restart(false)
	}
}

func (s *Server) available() error {
	switch {
	case s.supervisor.life.Err() != nil:
		return &Problem{Code: "stopped", Cause: "Perch is stopping", NextStep: "Start Perch and try again."}
	case s.life.Err() != nil:
		return &Problem{Code: "removed", Cause: "it has been removed from Perch", NextStep: "Add it again with `perch add`."}
	case !s.settings.Load().Enabled:
		return &Problem{Code: "disabled", Cause: "it is switched off", NextStep: "Switch it on with " + s.command("enable") + "."}
	}
	return nil
}

// engage returns the instance that serves a client, which stays up until disengage.
func (s *Server) engage(client Client) (*instance, error) {
	if s.settings.Load().Scope != registry.PerClient {
		s.shared.engage()
		return s.shared, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.available(); err != nil {
		return nil, err
	}
	previous := s.own[client.ID]
	if previous != nil && previous.engage() {
		return previous, nil
	}
	if previous == nil && len(s.own) >= maxInstances {
		return nil, &Problem{Code: "too_many_clients", Cause: fmt.Sprintf("%d clients have an instance of it already", maxInstances),
			NextStep: "Close some assistants, or lower idle_timeout."}
	}
	in := newInstance(s, new(client))
	in.previous = previous
	in.engage()
	s.own[client.ID] = in
	in.start()
	return in, nil
}

// forget drops a client's instance that has ended.
func (s *Server) forget(in *instance) {
	s.mu.Lock()
	if s.own[in.client.ID] == in {
		delete(s.own, in.client.ID)
	}
	s.mu.Unlock()
	s.announceDifferences(in.client.ID, in.offer.Load(), s.shared.offer.Load())
	s.supervisor.options.StatusChanged()
}

func (s *Server) instanceOf(client string) *instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.own[client]
}

// instances begins with the shared one.
func (s *Server) instances() []*instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq([]*instance{s.shared}, maps.Values(s.own))
}

// config turns the entry into what a transport needs, for a client's own instance or with nil.
func (s *Server) config(client *Client) (transport.Config, error) {
	sources := s.supervisor.options.Sources
	entry := s.Settings()
	config, err := entry.TransportConfig(sources)
	if prepare := s.supervisor.options.Prepare; err == nil && prepare != nil {
		err = prepare(entry, &config)
	}
	if config.Command.Dir == "" && client != nil {
		config.Command.Dir = client.Dir
	}
	if config.Command.Dir == "" {
		// A service's account may have a home that does not exist.
		if _, err := os.Stat(sources.Home); err == nil {
			config.Command.Dir = sources.Home
		}
	}
	return config, err
}

// note writes what Perch did into the server's log.
func (s *Server) note(format string, args ...any) { s.log.Add("perch", fmt.Sprintf(format, args...)) }

// LogLine is one line of a server's log.
type LogLine = serverlog.Line

// Log returns the last lines of the server's log.
func (s *Server) Log(last int) []LogLine { return s.log.Last(last) }

// FollowLog reports the last lines and then new ones, until the context ends,
// batch fails or the server is removed.
func (s *Server) FollowLog(ctx context.Context, last int, batch func([]LogLine) error) error {
	return s.log.Follow(ctx, last, batch)
}
