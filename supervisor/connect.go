package supervisor

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"perch/registry"
	"perch/transport"
)

// connect makes one attempt: it starts the transport, shakes hands and learns the lists.
func (in *instance) connect(epoch context.Context) (*link, *Problem) {
	server := in.server
	config, err := server.config(in.client)
	if err != nil {
		return nil, server.diagnose(err, config, true)
	}
	release := server.supervisor.starts.admit(epoch, config)
	defer func() { release(err == nil) }()

	var link *link
	if link, err = in.dial(epoch, config); err == nil {
		if err = link.learnLists(epoch); err != nil {
			link.stop()
		}
	}
	if err != nil {
		return nil, server.diagnose(checkForSSE(epoch, config, err), config, true)
	}
	server.note("running, with protocol %s", link.offered.Protocol)
	link.since = time.Now()
	link.work.Go(link.beat)
	return link, nil
}

// dial returns a link that has been through its handshake.
func (in *instance) dial(epoch context.Context, config transport.Config) (*link, error) {
	server := in.server
	revision := server.settings.Load().Protocol
	if revision == registry.Auto && (config.Type == transport.SSE || server.probeHarms.Load()) {
		revision = transport.LatestLegacy
	}
	link, err := in.dialRevision(epoch, config, revision)
	if is[*protocolError](err) {
		server.probeHarms.Store(false) // an update may have made it modern, so the next attempt probes
	}
	harm, harmed := errors.AsType[*probeError](err)
	if !harmed || epoch.Err() != nil {
		return link, err
	}
	server.note("no good answer to server/discover (%v); starting again with initialize", harm.error)
	link, err = in.dialRevision(epoch, config, transport.LatestLegacy)
	server.probeHarms.Store(err == nil)
	if errors.Is(harm, errWedged) && err != nil {
		server.answersLate.Store(true)
	}
	return link, err
}

func (in *instance) dialRevision(epoch context.Context, config transport.Config, revision string) (*link, error) {
	link, err := newLink(in, config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withLimit(epoch, "connect_timeout", config.ConnectTimeout)
	defer cancel()
	if err = link.transport.Start(ctx); err == nil {
		err = link.handshake(ctx, revision)
	}
	if link.isLoop(err) {
		err = errLoop
	}
	if err != nil {
		link.stop()
		if _, timedOut := errors.AsType[*transport.TimeoutError](err); timedOut && link.noise.Load() != nil {
			return nil, errors.Join(err, &noiseError{*link.noise.Load()})
		}
		return nil, err
	}
	return link, nil
}

// checkForSSE finds out whether a URL refused us because it serves HTTP+SSE.
func checkForSSE(epoch context.Context, config transport.Config, err error) error {
	if config.Type != transport.StreamableHTTP || !isUnrecognised(err) {
		return err
	}
	config.Type, config.ConnectTimeout = transport.SSE, 3*time.Second
	sse, newErr := transport.New(config)
	if newErr != nil {
		return err
	}
	defer sse.Stop()
	if sse.Start(epoch) != nil {
		return err
	}
	return transport.ErrSpeaksSSE
}

// isUnrecognised reports an HTTP refusal of the kind that a server of another era gives.
func isUnrecognised(err error) bool {
	status, ok := errors.AsType[*transport.StatusError](err)
	return ok && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, status.Status)
}
