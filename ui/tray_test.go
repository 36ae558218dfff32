package ui

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"perch/app/control"
)

// desk stands in for everything around the tray: desktop, host and daemon.
type desk struct {
	fyne.App
	t        *testing.T
	statuses chan *control.Status // nil ends the watch

	mu      sync.Mutex
	refusal error
	asked   []string

	uiThread sync.Mutex
	menu     *fyne.Menu
	icon     fyne.Resource
	draws    int
}

func (d *desk) SetSystemTrayMenu(menu *fyne.Menu)    { d.menu = menu; d.draws++ }
func (d *desk) SetSystemTrayIcon(icon fyne.Resource) { d.icon = icon }
func (d *desk) Quit()                                { _ = d.ask("quit") }
func (d *desk) OpenURL(u *url.URL) error             { return d.ask("open " + u.String()) }
func (d *desk) Registry() string                     { return "/my files/registry.toml" }
func (d *desk) StartDaemon(context.Context) error    { return d.ask("start") }
func (d *desk) Stop(context.Context) error           { return d.ask("stop") }

func (d *desk) Restart(_ context.Context, server string) error { return d.ask("restart " + server) }

func (d *desk) SetEnabled(_ context.Context, server string, enabled bool) error {
	return d.ask(fmt.Sprint("enable ", server, " ", enabled))
}

func (d *desk) Watch(ctx context.Context, changed func(control.Status)) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case status := <-d.statuses:
			if status == nil {
				return control.ErrNotRunning
			}
			changed(*status)
		}
	}
}

func (d *desk) ask(what string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.asked = append(d.asked, what)
	return d.refusal
}

func (d *desk) onUI(f func()) {
	d.uiThread.Lock()
	defer d.uiThread.Unlock()
	f()
}

func (d *desk) report(status *control.Status) {
	d.statuses <- status
	synctest.Wait()
}

func (d *desk) find(path ...string) *fyne.MenuItem {
	d.t.Helper()
	found := &fyne.MenuItem{ChildMenu: d.menu}
	for _, label := range path {
		items := found.ChildMenu.Items
		i := slices.IndexFunc(items, func(item *fyne.MenuItem) bool { return item.Label == label })
		if i < 0 {
			d.t.Fatalf("no %q among %q", label, labels(items))
		}
		found = items[i]
	}
	return found
}

func (d *desk) click(path ...string) {
	d.t.Helper()
	item := d.find(path...)
	if item.Disabled {
		d.t.Fatalf("%q is greyed", path)
	}
	d.onUI(item.Action)
	synctest.Wait()
}

func (d *desk) wantAsked(want ...string) {
	d.t.Helper()
	if !slices.Equal(d.asked, want) {
		d.t.Errorf("asked for %q, want %q", d.asked, want)
	}
}

func (d *desk) wantSummary(health health, summary string) {
	d.t.Helper()
	if got := d.menu.Items[0].Label; got != summary || d.icon != trayIcons[health] {
		d.t.Errorf("shows %q with %s, want %q with %s", got, d.icon.Name(), summary, trayIcons[health].Name())
	}
}

func labels(items []*fyne.MenuItem) (all []string) {
	for _, item := range items {
		all = append(all, item.Label)
	}
	return all
}

func withTray(t *testing.T, run func(*desk)) {
	app := test.NewTempApp(t)
	synctest.Test(t, func(t *testing.T) {
		d := &desk{App: app, t: t, statuses: make(chan *control.Status)}
		session := newSession(t.Context(), d, d)
		session.onUI = d.onUI
		d.onUI(func() { session.begin(newTray(d, d, session).show) })
		synctest.Wait()
		run(d)
	})
}

func hosting(states ...control.State) *control.Status {
	status := &control.Status{Endpoint: "http://127.0.0.1:7373/mcp"}
	for i, state := range states {
		status.Servers = append(status.Servers, control.Server{Name: string(rune('a' + i)), State: state, Tools: 14})
	}
	return status
}

func TestIconAndSummaryNameTheWorstThing(t *testing.T) {
	withTray(t, func(d *desk) {
		d.wantSummary(starting, "Perch is starting…")
		for _, c := range []struct {
			status  *control.Status
			health  health
			summary string
		}{
			{hosting(), well, "No servers yet"},
			{hosting(control.Disabled), well, "All servers are off"},
			{hosting(control.Running, control.Idle, control.Disabled), well, "2 servers ready"},
			{hosting(control.Running, control.Retrying), starting, "1 of 2 servers ready"},
			{hosting(control.Starting, control.Failed), needsAttention, "1 server needs attention"},
			{hosting(control.NeedsLogin, control.Failed), needsAttention, "2 servers need attention"},
		} {
			d.report(c.status)
			d.wantSummary(c.health, c.summary)
		}
	})
}

func TestClicksReachTheDaemonAndTheDesktop(t *testing.T) {
	withTray(t, func(d *desk) {
		d.report(hosting(control.Running, control.Disabled))
		if !d.find("a — running, 14 tools", "Enabled").Checked || d.find("b — disabled", "Enabled").Checked {
			d.t.Error("the ticks do not match the states")
		}
		d.click("a — running, 14 tools", "Enabled")
		d.click("b — disabled", "Enabled")
		d.click("a — running, 14 tools", "Restart")
		d.click("Open registry")
		d.wantAsked("start", "enable a false", "enable b true", "restart a", "open file:///my%20files/registry.toml")
	})
}

func TestCopyGivesTheLatestEndpointWithoutARedraw(t *testing.T) {
	withTray(t, func(d *desk) {
		d.report(hosting(control.Running))
		draws, moved := d.draws, hosting(control.Running)
		moved.Endpoint = "http://127.0.0.1:7400/mcp"
		d.report(moved)
		d.click("Copy endpoint")
		if got := d.Clipboard().Content(); got != moved.Endpoint || d.draws != draws {
			d.t.Errorf("copied %q after %d redraws", got, d.draws-draws)
		}
	})
}

func TestProblemsShowTheirCauseAndNextStep(t *testing.T) {
	withTray(t, func(d *desk) {
		status := hosting(control.Failed)
		status.Servers[0].Error, status.Servers[0].NextStep = "\x1b[31mnpx was not found\x1b[0m", "Install Node.js."
		status.RegistryError, status.EndpointError = "registry.toml:3: expected ]", "port 7373 is taken"
		d.report(status)
		d.wantSummary(needsAttention, "Assistants cannot connect")
		d.find("port 7373 is taken")
		d.find("registry.toml:3: expected ]")
		d.find("a — failed", "npx was not found")
		d.find("a — failed", "Install Node.js.")
	})
}

func TestTrayOffersAStartAndReconnectsByItself(t *testing.T) {
	withTray(t, func(d *desk) {
		d.report(hosting(control.Running))
		d.report(nil)
		time.Sleep(time.Minute)
		d.wantSummary(daemonDown, "Perch is not running")
		d.wantAsked("start")

		d.refusal = errors.New("the disk is full")
		d.click("Start Perch")
		d.wantSummary(daemonDown, "Perch is not running")
		d.find("the disk is full")

		d.report(hosting(control.Running))
		d.wantSummary(well, "1 server ready")
		if slices.Contains(labels(d.menu.Items), "the disk is full") {
			d.t.Error("the old failure is still shown")
		}
	})
}

func TestQuitStopsServersOnlyWhenAskedAndStaysIfItCannot(t *testing.T) {
	withTray(t, func(d *desk) {
		d.report(hosting(control.Running))
		d.click("Quit and keep servers running")
		d.click("Quit and stop servers")
		d.refusal = errors.New("no answer")
		d.click("Quit and stop servers")
		d.wantAsked("start", "quit", "stop", "quit", "stop")
		d.find("Could not stop the servers")
	})
}

func TestLongAndMarkedTextStaysReadable(t *testing.T) {
	if items := note(strings.Repeat("word ", 1000)); len(items) != noteLines+1 || len(items[0].Label) > labelWidth {
		t.Errorf("a long note became %q", labels(items))
	}
	want := map[string]string{"linux": "a__b&c", "windows": "a_b&&c", "darwin": "a_b&c"}
	for goos, want := range want {
		if got := escapeMnemonics(goos, "a_b&c"); got != want {
			t.Errorf("on %s: %q, want %q", goos, got, want)
		}
	}
	if got := item("a_b&c", nil).Label; got != want[runtime.GOOS] {
		t.Errorf("the label is %q", got)
	}
}
