package bench

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"perch/tests/internal/rig"
)

// crowd is a fleet with clients, and what was measured of it.
type crowd struct {
	*fleet
	streams []*bufio.Reader
	figures map[string]samples
}

// The measures of growth, in the order in which they are printed.
const (
	firstStart     = "first start to a complete list, ms"
	firstStartCPU  = "CPU time of a first start, ms"
	cachedStart    = "cached start to a complete list, ms"
	cachedStartCPU = "CPU time of a cached start, until every server runs, ms"
	smallCall      = "small call, p50, µs"
	modernCall     = "the same from a modern client, µs"
	wholeList      = "tools/list, ms"
	reload         = "saved file to every client told and a new list, ms"
	reloadCPU      = "CPU time of that reload, ms"
	idleMemory     = "idle RSS, MB"
	idleAnonymous  = "its anonymous part, MB"
)

func (c *crowd) note(measure string, value float64) {
	c.figures[measure] = append(c.figures[measure], value)
}

func (c *crowd) measureStart(wall, cpu string) {
	c.note(wall, milliseconds(c.start()))
	c.awaitRunning()
	c.note(cpu, milliseconds(rig.NewMeter(c.b, c.Daemon.PID()).Before()))
}

// connect opens sessions, each with its GET stream.
func (c *crowd) connect(clients int) {
	for range clients {
		stream := rig.Open(c.b, http.MethodGet, c.URL("/mcp"), "", rig.OpenSession(c.b, c.URL("/mcp"), rig.Bearer(c.token))...)
		c.streams = append(c.streams, bufio.NewReader(stream.Body))
	}
}

func (c *crowd) awaitAllTold() {
	for _, stream := range c.streams {
		for told := false; !told; {
			line, err := stream.ReadString('\n')
			rig.Check(c.b, err)
			told = strings.Contains(line, "tools/list_changed")
		}
	}
}

func (c *crowd) measureUse() {
	legacy := c.client(rig.Legacy)
	c.note(smallCall, latencies(c.b, legacy, small, turn).median())
	c.note(modernCall, latencies(c.b, c.client(rig.Modern), small, turn).median())
	var lists samples
	for range 9 {
		began := time.Now()
		lists = append(lists, milliseconds(c.list(legacy, c.tools).Sub(began)))
	}
	c.note(wholeList, lists.median())
}

func (c *crowd) measureReload() {
	client := c.client(rig.Legacy)
	meter, began := rig.NewMeter(c.b, c.Daemon.PID()), time.Now()
	c.add(rig.Replace)
	c.awaitAllTold()
	c.note(reload, milliseconds(c.list(client, c.tools+1).Sub(began)))
	c.note(reloadCPU, milliseconds(meter.Used()))
	c.restore()
	c.awaitAllTold()
	c.list(client, c.tools)
}

func BenchmarkGrowth(b *testing.B) {
	var usual, large *crowd
	both := func(rounds int, measure func(*crowd)) {
		for round := range rounds {
			measure([]*crowd{usual, large}[round%2])
			measure([]*crowd{large, usual}[round%2])
		}
	}
	for range 3 {
		if usual != nil {
			both(1, func(c *crowd) { c.Stop() })
		} else {
			usual, large = &crowd{figures: map[string]samples{}}, &crowd{figures: map[string]samples{}}
		}
		usual.fleet, large.fleet = newFleet(b, 20, 500), newFleet(b, 200, 5000)
		both(1, func(c *crowd) { c.measureStart(firstStart, firstStartCPU) })
	}
	both(3, func(c *crowd) { c.Stop(); c.measureStart(cachedStart, cachedStartCPU) })
	usual.connect(50)
	large.connect(500)
	both(*rounds, (*crowd).measureUse)
	both(*rounds, (*crowd).measureReload)
	time.Sleep(settle)
	both(1, func(c *crowd) {
		resident := rig.ResidentOf(b, c.Daemon.PID())
		c.note(idleMemory, resident.Total)
		c.note(idleAnonymous, resident.Anonymous)
	})

	rows := []string{"servers, tools, clients\t20, 500, 50\t200, 5,000, 500\tratio [quartiles]"}
	for _, measure := range []string{smallCall, modernCall, wholeList, reload, reloadCPU, firstStart, firstStartCPU, cachedStart, cachedStartCPU, idleMemory, idleAnonymous} {
		few, many := usual.figures[measure], large.figures[measure]
		ratios := many.against(few)
		rows = append(rows, fmt.Sprintf("%s\t%.1f\t%.1f\t%.2f [%.2f %.2f]", measure, few.median(), many.median(), ratios.median(), ratios.percentile(25), ratios.percentile(75)))
	}
	report(fmt.Sprintf("Growth: medians of %d rounds, or of 3 starts", *rounds), rows...)
}
