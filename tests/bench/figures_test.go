package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"perch/tests/internal/rig"
)

var rounds = flag.Int("rounds", 9, "how often to measure everything; the figures are medians")

// samples are the values of one measure.
type samples []float64

func (s samples) percentile(p float64) float64 {
	return slices.Sorted(slices.Values(s))[int(p/100*float64(len(s)-1)+0.5)]
}

func (s samples) median() float64 { return s.percentile(50) }

// against divides each round by the same round of a baseline, which the same noise has met.
func (s samples) against(baseline samples) samples {
	ratios := make(samples, len(s))
	for i := range s {
		ratios[i] = s[i] / baseline[i]
	}
	return ratios
}

// latencies makes calls for a while, and returns the microseconds that each took.
func latencies(t testing.TB, c *client, p payload, length time.Duration) (took samples) {
	for began := time.Now(); time.Since(began) < length; {
		one, err := c.call(p)
		rig.Check(t, err)
		took = append(took, float64(one)/float64(time.Microsecond))
	}
	return took
}

// rate keeps all the clients calling for a while, and returns the calls a second.
func rate(t testing.TB, clients []*client, length time.Duration) float64 {
	var calls atomic.Int64
	var group errgroup.Group
	began := time.Now()
	for _, c := range clients {
		group.Go(func() (err error) {
			for ; err == nil && time.Since(began) < length; calls.Add(1) {
				_, err = c.call(small)
			}
			return err
		})
	}
	rig.Check(t, group.Wait())
	return float64(calls.Load()) / time.Since(began).Seconds()
}

// report prints rows, whose cells are separated by tabs. The benchmark's own log would be cut at ten lines.
func report(title string, rows ...string) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\n%s\n%s\n", title, strings.Join(rows, "\n"))
	_ = table.Flush()
}
