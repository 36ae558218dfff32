package daemon

import (
	"context"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// headroom is about how much garbage may gather between collections. Go's default, as much
	// as is live, would collect every few hundred calls, yet let large results pile up.
	headroom = 12 << 20
	// quietTime without work is when the headroom goes back to the system.
	quietTime = 3 * time.Second
	// worthFreeing keeps a client's pings from causing a collection each.
	worthFreeing = 512 << 10
)

func readMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// keepHeadroom sets the collector's pace after each collection, unless GOGC does.
func keepHeadroom(ctx context.Context, percent int) {
	if ctx.Err() != nil || os.Getenv("GOGC") != "" {
		return
	}
	const least, most = 25, 400
	if wanted := int(min(max(100*headroom/(readMetric("/gc/heap/live:bytes")+1), least), most)); wanted != percent {
		percent = wanted
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*int), func(percent int) { keepHeadroom(ctx, percent) }, percent)
}

// lull gives memory back once work has stopped. While there is none, it has no timer.
type lull struct {
	worked, watching atomic.Bool
	freedAt          atomic.Uint64 // how much had been allocated by then
}

func (l *lull) noteWork() {
	if l.worked.Store(true); !l.watching.Swap(true) {
		time.AfterFunc(quietTime, l.check)
	}
}

func (l *lull) check() {
	if l.worked.Swap(false) {
		time.AfterFunc(quietTime, l.check)
		return
	}
	if allocated := readMetric("/gc/heap/allocs:bytes"); allocated-l.freedAt.Load() > worthFreeing {
		l.freedAt.Store(allocated)
		runtime.GC() // what lies in a sync.Pool outlives one collection
		debug.FreeOSMemory()
	}
	if l.watching.Store(false); l.worked.Load() {
		l.noteWork()
	}
}

// following notes the end of each request as work.
func (l *lull) following(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		handler.ServeHTTP(w, req)
		l.noteWork()
	})
}
