package daemon

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"reflect"

	"perch/app/internal/tokens"
	"perch/registry"
)

// start loads the registry, follows it, and opens both doors. It returns the control API's.
func (d *daemon) start(ctx context.Context) (*http.Server, error) {
	h := d.options.Home
	_, err := os.Stat(h.DaemonLog())
	firstStart := errors.Is(err, fs.ErrNotExist)
	if _, err := registry.Create(h.Registry()); err != nil {
		d.log.Error("cannot create the registry", "error", err)
	}
	if err := registry.Watch(ctx, h.Registry(), d.reload); err != nil {
		d.log.Error("cannot watch the registry; edits by hand will need a restart", "error", err)
	}
	d.reload()
	if reg, _ := d.loaded(); firstStart && reg != nil && reg.Endpoint.Listen == registry.DefaultListen {
		d.settleOnFreePort(reg.Endpoint)
	}
	return d.serveControl()
}

// settleOnFreePort saves another port if the default is taken. Only a first
// start may: later, assistants have the address.
func (d *daemon) settleOnFreePort(wanted registry.Endpoint) {
	if _, err := d.endpoint.state(); err == nil {
		return
	}
	listener, err := listen("127.0.0.1:0")
	if err == nil {
		wanted.Listen = listener.Addr().(*net.TCPAddr).String() //nolint:errcheck // it listens on TCP
		_ = listener.Close()
		_, err = registry.Edit(d.options.Home.Registry(), registry.SetEndpoint(wanted))
	}
	if err != nil {
		d.log.Error("cannot save a free port", "error", err)
		return
	}
	d.log.Info("the default port is taken, so another was saved", "listen", wanted.Listen)
	d.reload()
}

func (d *daemon) loaded() (*registry.Registry, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.registry, d.registryError
}

// reload makes the daemon match its files. A bad file changes nothing.
func (d *daemon) reload() {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	defer d.changes.notify()
	if set, err := tokens.Load(d.options.Home.Tokens()); err != nil {
		d.log.Error("cannot read the tokens; the last ones stay valid", "error", err)
	} else if !reflect.DeepEqual(set, d.tokens) {
		d.tokens = set
		defer d.revision.Add(1)
	}

	previous, previousErr := d.loaded()
	reg, err := registry.Load(d.options.Home.Registry())
	switch {
	case err != nil && (previousErr == nil || previousErr.Error() != err.Error()):
		d.log.Error("the registry has an error, so nothing changes", "error", err)
	case err == nil && !reflect.DeepEqual(reg, previous):
		d.log.Info("loaded the registry", "servers", len(reg.Servers))
		for _, warning := range reg.Warnings {
			d.log.Warn(warning.Error())
		}
	}
	if err != nil {
		reg = previous
	}
	if reg == nil {
		// The endpoint stays shut: the file may name another port, and an assistant
		// that was given an empty list might keep it.
		d.gateway.Apply(registry.Default(), d.tokens)
	} else {
		for _, f := range d.features {
			if f.apply != nil {
				f.apply(reg)
			}
		}
		d.gateway.Apply(reg, d.tokens)
		d.endpoint.listenOn(reg.Endpoint.Listen, d.endpointOpened)
		d.refreshAssistants()
	}
	d.mu.Lock()
	d.registry, d.registryError = reg, err
	d.mu.Unlock()
	if !reflect.DeepEqual(reg, previous) {
		d.revision.Add(1)
	}
}

// endpointOpened follows the freeing of a port that was taken.
func (d *daemon) endpointOpened() {
	d.refreshAssistants()
	d.changes.notify()
}

// edit changes the file, and returns once the change is in effect.
func (d *daemon) edit(changes ...registry.Change) error {
	if _, err := registry.Edit(d.options.Home.Registry(), changes...); err != nil {
		return err
	}
	d.reload()
	return nil
}
