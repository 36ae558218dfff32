package daemon

import (
	"fmt"
	"net/http"
	"reflect"
	"runtime"
	"strconv"
	"time"

	"perch/app/control"
	"perch/registry"
	"perch/supervisor"
)

// watchGap gathers a burst of changes into one status.
const watchGap = 30 * time.Millisecond

func (d *daemon) controlRoutes() map[string]func(*exchange) error {
	return map[string]func(*exchange) error{
		"GET /v1/status":         d.getStatus,
		"GET /v1/usage":          getUsage,
		"GET /v1/watch":          d.watch,
		"POST /v1/reload":        d.postReload,
		"POST /v1/stop":          d.postStop,
		"POST /v1/enabled":       d.postEnabled,
		"POST /v1/restart":       d.postRestart,
		"GET /v1/tools":          d.getTools,
		"GET /v1/logs":           d.getLogs,
		"POST /v1/call":          d.postCall,
		"POST /v1/bridge":        d.postBridge,
		"GET /v1/offer":          d.getOffer,
		"GET /v1/registry":       d.getRegistry,
		"POST /v1/edit":          d.postEdit,
		"POST /v1/endpoint":      d.postEndpoint,
		"POST /v1/tool":          d.postTool,
		"POST /v1/try":           d.postTry,
		"GET /v1/token":          d.getToken,
		"GET /v1/assistants":     d.getAssistants,
		"POST /v1/connect":       d.postConnect,
		"POST /v1/disconnect":    d.postDisconnect,
		"POST /v1/import":        d.postImport,
		"POST /v1/profile":       d.postProfile,
		"POST /v1/profile/sizes": d.postProfileSizes,
		"POST /v1/token":         d.postToken,
	}
}

func (d *daemon) getStatus(x *exchange) error {
	status, memory := d.status(), d.supervisor.Memory()
	for i := range status.Servers {
		status.Servers[i].MemoryBytes = memory[status.Servers[i].Name]
	}
	return x.send(status)
}

func getUsage(x *exchange) error {
	runtime.GC()
	runtime.GC() // pooled buffers outlive one collection
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return x.send(control.Usage{Goroutines: runtime.NumGoroutine(), HeapBytes: memory.HeapAlloc})
}

// watch sends whole statuses, so a watcher that misses some misses nothing.
func (d *daemon) watch(x *exchange) error {
	var last control.Status
	for {
		changed := d.changes.changed()
		if status := d.status(); !reflect.DeepEqual(status, last) {
			if err := x.send(status); err != nil {
				return err
			}
			last = status
		}
		select {
		case <-changed:
			time.Sleep(watchGap)
		case <-d.stopped:
			return nil
		case <-x.req.Context().Done():
			return nil
		}
	}
}

func (d *daemon) postReload(x *exchange) error {
	d.reload()
	return x.send(d.status())
}

func (d *daemon) postStop(*exchange) error {
	d.stop()
	<-d.stopped
	return nil
}

func (d *daemon) postEnabled(x *exchange) error {
	var enabled bool
	if err := x.receive(&enabled); err != nil {
		return err
	}
	return d.edit(registry.SetEnabled(x.req.URL.Query().Get("server"), enabled))
}

func (d *daemon) postRestart(x *exchange) error {
	server, err := x.server()
	if err != nil {
		return err
	}
	return server.Restart(x.req.Context())
}

func (d *daemon) getTools(x *exchange) error {
	name := x.req.URL.Query().Get("server")
	if _, err := x.server(); name != "" && err != nil {
		return err
	}
	return x.send(d.gateway.Tools(x.req.Context(), name))
}

func (d *daemon) getLogs(x *exchange) error {
	server, err := x.server()
	if err != nil {
		return err
	}
	query := x.req.URL.Query()
	last, err := strconv.Atoi(query.Get("last"))
	if err != nil {
		return fmt.Errorf("last: %w", err)
	}
	send := func(lines []supervisor.LogLine) error {
		batch := make([]control.LogLine, len(lines))
		for i, line := range lines {
			batch[i] = control.LogLine{Time: line.Time, Source: line.Source, Text: line.Text}
		}
		return x.send(batch)
	}
	if query.Get("follow") != "true" {
		return send(server.Log(last))
	}
	return server.FollowLog(x.req.Context(), last, send)
}

func (d *daemon) postCall(x *exchange) error {
	server, err := x.server()
	if err != nil {
		return err
	}
	var call control.Call
	if err := x.receive(&call); err != nil {
		return err
	}
	result, err := d.gateway.Call(x.req.Context(), server.Name(), call, func(progress control.Progress) {
		_ = x.send(control.CallEvent{Progress: &progress}) // a client that has left cancels the call
	})
	return x.send(control.CallEvent{Result: result, Error: errorText(err)})
}

func (d *daemon) postBridge(x *exchange) error {
	var bridge control.Bridge
	if err := x.receive(&bridge); err != nil {
		return err
	}
	if reg, err := d.loaded(); reg == nil {
		return fmt.Errorf("the registry has an error: %w", err)
	}
	serve, err := d.gateway.AdmitBridge(bridge)
	if err != nil {
		return err
	}
	x.w.Header().Set("Connection", "Upgrade")
	x.w.Header().Set("Upgrade", control.BridgeProtocol)
	x.w.WriteHeader(http.StatusSwitchingProtocols)
	x.answered = true
	conn, buffered, err := http.NewResponseController(x.w).Hijack()
	if err != nil {
		return err
	}
	defer conn.Close()
	serve(buffered, conn)
	return nil
}
