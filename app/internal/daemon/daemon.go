// Package daemon assembles the running Perch: it owns the supervisor and the
// gateway, follows the registry, and serves the endpoint and the control API.
package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"gopkg.in/natefinch/lumberjack.v2"

	"perch/app/control"
	"perch/app/internal/gateway"
	"perch/app/internal/home"
	"perch/app/internal/tokens"
	"perch/registry"
	"perch/supervisor"
)

// ErrAlreadyRunning means that another daemon has this home.
var ErrAlreadyRunning = errors.New("a Perch daemon is already running")

// Options say how to run.
type Options struct {
	Home    home.Home
	Version string
	Console io.Writer            // gets a copy of the log; may be nil
	Ready   func(control.Status) // called once both doors are open; may be nil
}

type daemon struct {
	options     Options
	log         *slog.Logger
	features    []feature
	secrets     secretsFeature
	routing     gateway.Options
	supervision supervisor.Options
	supervisor  *supervisor.Supervisor
	gateway     *gateway.Gateway
	endpoint    endpoint
	sightings   sightings
	changes     broadcast
	lull        lull
	stop        context.CancelFunc
	stopped     chan struct{} // closed when another daemon could start

	// revision counts the changes of the registry and of any list.
	revision atomic.Uint64

	editing sync.Mutex
	removed *registry.Server // the last one; adding it again undoes the removal
	removal registry.Undo

	reloading sync.Mutex
	tokens    *tokens.Set

	mu            sync.Mutex
	registry      *registry.Registry // the last good one; nil if there has been none
	registryError error
}

// Run is the daemon. It returns when the context ends or it is told to stop,
// and by then no server is left.
func Run(ctx context.Context, options Options) error {
	if err := options.Home.Create(); err != nil {
		return err
	}
	lock := flock.New(options.Home.Lock())
	// A daemon that was just killed may take a moment to let go.
	patience, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	locked, err := lock.TryLockContext(patience, 20*time.Millisecond)
	cancel()
	if !locked && (err == nil || patience.Err() != nil && errors.Is(err, patience.Err())) {
		return ErrAlreadyRunning
	} else if err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()

	d := &daemon{options: options, secrets: openSecrets(options.Home.State), stopped: make(chan struct{})}
	defer d.openLog().Close()
	ctx, d.stop = context.WithCancel(ctx)
	defer d.stop()
	keepHeadroom(ctx, 0)
	if err := d.assemble(); err != nil {
		return err
	}
	door, err := d.start(ctx)
	if err == nil {
		status := d.status()
		d.log.Info("Perch is running", "version", options.Version, "endpoint", status.Endpoint, "registry", status.Registry)
		if options.Ready != nil {
			options.Ready(status)
		}
		<-ctx.Done()
	}

	d.stop()
	_ = os.Remove(options.Home.Control())
	d.endpoint.close()
	d.supervisor.Close()
	d.gateway.Close()
	for _, f := range d.features {
		if f.close != nil {
			f.close()
		}
	}
	d.log.Info("Perch has stopped")
	_ = lock.Unlock()
	close(d.stopped)
	d.endpoint.wait()
	if door != nil {
		shutDown(door, time.Second)
	}
	return err
}

func (d *daemon) openLog() io.Closer {
	_ = os.MkdirAll(filepath.Dir(d.options.Home.DaemonLog()), 0o700) // without a log, Perch still runs
	file := &lumberjack.Logger{Filename: d.options.Home.DaemonLog(), MaxSize: 2, MaxBackups: 1}
	handlers := []slog.Handler{slog.NewTextHandler(d.secrets.store.Writer(file), nil)}
	if d.options.Console != nil {
		handlers = append(handlers, slog.NewTextHandler(d.secrets.store.Writer(d.options.Console), nil))
	}
	d.log = slog.New(slog.NewMultiHandler(handlers...))
	return file
}

func (d *daemon) assemble() (err error) {
	h := d.options.Home
	d.sightings.path = h.Seen()
	if d.tokens, err = tokens.Load(h.Tokens()); err != nil {
		return err
	}
	// The build part tells this run from any other, which is how a loop is found.
	version := d.options.Version + "+" + strings.ToLower(rand.Text()[:10])
	userHome, _ := os.UserHomeDir() // without one, "~" is an error where it is used
	d.routing = gateway.Options{Version: version, SessionDir: h.Sessions(), Log: d.log, Seen: d.saw}
	d.supervision = supervisor.Options{
		LogDir: h.ServerLogs(), CacheDir: h.Lists(), Version: version,
		Sources:       registry.Sources{Home: userHome, Dir: userHome},
		StatusChanged: func() { d.changes.notify(); d.lull.noteWork() }, ListChanged: d.listChanged,
	}
	if err := d.setFeaturesUp(); err != nil {
		return err
	}
	if d.gateway, err = gateway.New(d.routing); err != nil {
		return err
	}
	d.supervision.Announced = d.gateway.Announced
	d.supervisor = supervisor.New(d.supervision)
	d.gateway.Attach(d.supervisor)
	d.endpoint.handler = d.lull.following(d.gateway)
	d.endpoint.log = d.log
	return nil
}

func (d *daemon) listChanged(server, client string, list supervisor.List) {
	d.gateway.ListChanged(server, client, list)
	d.revision.Add(1)
	d.changes.notify()
}
