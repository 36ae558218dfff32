package supervisor

import (
	"context"
	"os"
	"slices"

	"perch/registry"
)

// Trial is how one attempt to connect to a server went.
type Trial struct {
	Status Status
	Offer  *Offer // nil unless it connected
}

// Try gives each enabled entry one attempt, stops them all, and keeps nothing.
// Of the options it uses Version, Sources, Prepare and Redact.
func Try(ctx context.Context, options Options, entries ...registry.Server) ([]Trial, error) {
	scratch, err := os.MkdirTemp("", "perch-trial-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	s := New(Options{LogDir: scratch, CacheDir: scratch, Version: options.Version, Sources: options.Sources,
		Prepare: options.Prepare, Redact: options.Redact})
	defer s.Close()
	s.isTrial = true

	entries = slices.Clone(entries)
	for i := range entries {
		entry := &entries[i]
		entry.Start, entry.Scope, entry.Retry, entry.Watch = registry.Always, registry.Shared, false, nil
	}
	s.Apply(entries)
	trials := make([]Trial, len(entries))
	for i, entry := range entries {
		server := s.Server(entry.Name)
		_ = server.shared.awaitAttempt(ctx) // the status has the problem
		trials[i] = Trial{server.Status(), server.Offer("")}
	}
	return trials, nil
}
