package daemon

import (
	"context"
	"os"
	"reflect"
	"sync"
	"time"

	"perch/app/control"
	"perch/app/internal/install"
	"perch/registry"
)

// undoGrace is how long a removed server's files wait for the removal to be undone.
const undoGrace = 2 * time.Minute

// installs connects managed installs to the control API, and sweeps those that are no longer used.
type installs struct {
	*daemon
	open context.Context
	// keepsAll is set if the registry was missing at the start: a fresh one says nothing of what is wanted.
	keepsAll bool

	// working is held for reading by each install, so that a stop can wait for its tidying up.
	working sync.RWMutex
	// The daemon's reloading guards these.
	sweeper *time.Timer
	last    *registry.Registry
}

func (d *daemon) setInstallsUp() (feature, error) {
	open, abandon := context.WithCancel(context.Background())
	_, noRegistry := os.Stat(d.options.Home.Registry())
	_, noInstalls := os.Stat(d.options.Home.Installs())
	i := &installs{daemon: d, open: open, keepsAll: noRegistry != nil && noInstalls == nil}
	i.sweeper = time.AfterFunc(undoGrace, i.sweep)
	return feature{
		routes: map[string]func(*exchange) error{
			"POST /v1/install/plan": i.postPlan, "POST /v1/install": i.postInstall,
			"GET /v1/install": i.getInstall, "POST /v1/update": i.postUpdate,
		},
		apply: i.follow,
		close: func() {
			abandon()
			i.working.Lock()
			defer i.working.Unlock()
			i.sweeper.Stop()
			i.sweep()
		},
	}, nil
}

func (i *installs) manager() install.Manager {
	return install.Manager{Home: i.options.Home, Supervision: i.supervision, Secrets: i.secrets.store, Edit: i.edit}
}

// follow puts the sweep off at each change of the servers, so that every removal gets its grace.
func (i *installs) follow(reg *registry.Registry) {
	if i.last == nil {
		i.sweeper.Reset(0) // no removal from before the start can be undone
	} else if !reflect.DeepEqual(i.last.Servers, reg.Servers) {
		i.sweeper.Reset(undoGrace)
	}
	i.last = reg
}

func (i *installs) sweep() {
	if i.keepsAll {
		return
	}
	if err := i.manager().SweepAll(); err != nil {
		i.log.Warn("cannot remove the installs that no server uses", "error", err)
	}
}

func (i *installs) getInstall(x *exchange) error {
	described, err := i.manager().Describe(x.req.URL.Query().Get("server"))
	if err != nil {
		return err
	}
	return x.send(described)
}

func (i *installs) postPlan(x *exchange) error {
	var request control.InstallRequest
	if err := x.receive(&request); err != nil {
		return err
	}
	plan, err := i.manager().Plan(x.req.Context(), request)
	if err != nil {
		return err
	}
	return x.send(plan)
}

func (i *installs) postInstall(x *exchange) error {
	var request control.InstallRequest
	if err := x.receive(&request); err != nil {
		return err
	}
	return i.report(x, func(ctx context.Context, progress func(string)) (control.Install, error) {
		return i.manager().Install(ctx, request, progress)
	})
}

func (i *installs) postUpdate(x *exchange) error {
	var request control.UpdateRequest
	if err := x.receive(&request); err != nil {
		return err
	}
	return i.report(x, func(ctx context.Context, progress func(string)) (control.Install, error) {
		return i.manager().Update(ctx, x.req.URL.Query().Get("server"), request, progress)
	})
}

// report does the work until the client leaves or the daemon stops, and sends its progress.
func (i *installs) report(x *exchange, work func(context.Context, func(string)) (control.Install, error)) error {
	i.working.RLock()
	defer i.working.RUnlock()
	ctx, cancel := context.WithCancel(x.req.Context())
	defer cancel()
	defer context.AfterFunc(i.open, cancel)()
	done, err := work(ctx, func(line string) {
		_ = x.send(control.InstallEvent{Progress: line}) // a client that has left cancels the work
	})
	switch {
	case err == nil:
		i.log.Info("installed a server", "server", done.Server, "version", done.Version)
		return x.send(control.InstallEvent{Done: &done})
	case i.open.Err() != nil:
		return nil // the client says that the daemon stopped
	}
	refused := refusal(err)
	return x.send(control.InstallEvent{Refusal: &refused})
}
