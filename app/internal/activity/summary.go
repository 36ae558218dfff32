package activity

import (
	"cmp"
	"database/sql"
	"slices"
	"time"

	"perch/app/control"
)

const (
	periods = 48
	// leastPeriod keeps a young record from being drawn in slivers of a second.
	leastPeriod = time.Second
)

// Summary sums up the calls that match a filter.
func (l *Log) Summary(filter control.ActivityFilter) (summary control.ActivitySummary, err error) {
	l.flush()
	err = l.read(func(db *sql.DB) error {
		found, err := summarise(db, filter, time.Now())
		if err == nil {
			summary = found
		}
		return err
	})
	return summary, err
}

func summarise(db *sql.DB, filter control.ActivityFilter, now time.Time) (summary control.ActivitySummary, err error) {
	start := filter.Since
	if start.IsZero() {
		var first int64
		if err := db.QueryRow("SELECT coalesce(min(time_us), ?) FROM calls", now.UnixMicro()).Scan(&first); err != nil {
			return summary, err
		}
		start = time.UnixMicro(first)
	}
	length := max(now.Sub(start)/periods, leastPeriod)
	start = now.Add(-periods * length)
	for i := range periods {
		summary.Periods = append(summary.Periods, control.ActivityPeriod{Start: start.Add(time.Duration(i) * length)})
	}

	tallies, latencies := map[string]control.Tally{}, map[string][]float64{}
	where, args := condition(filter)
	err = eachRow(db, "SELECT time_us, server, duration_ms, outcome FROM calls WHERE "+where, args, func(row *sql.Rows) error {
		var began int64
		var call control.Activity
		if err := row.Scan(&began, &call.Server, &call.DurationMS, &call.Outcome); err != nil {
			return err
		}
		period := &summary.Periods[min(max(time.UnixMicro(began).Sub(start)/length, 0), periods-1)]
		period.Tally, tallies[call.Server] = counted(period.Tally, call.Outcome), counted(tallies[call.Server], call.Outcome)
		if call.Outcome == control.Succeeded || call.Outcome == control.ToolError {
			latencies[call.Server] = append(latencies[call.Server], call.DurationMS)
		}
		return nil
	})
	if err != nil {
		return summary, err
	}
	for server, tally := range tallies {
		times := latencies[server]
		slices.Sort(times)
		summary.Servers = append(summary.Servers, control.ServerActivity{
			Server: server, Tally: tally, Answered: len(times), MedianMS: percentile(times, 50), P95MS: percentile(times, 95),
		})
	}
	slices.SortFunc(summary.Servers, func(a, b control.ServerActivity) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Server, b.Server))
	})
	err = eachRow(db, "SELECT DISTINCT assistant FROM calls WHERE assistant != '' ORDER BY 1", nil, func(row *sql.Rows) error {
		summary.Assistants = append(summary.Assistants, "")
		return row.Scan(&summary.Assistants[len(summary.Assistants)-1])
	})
	return summary, err
}

func counted(tally control.Tally, outcome control.CallOutcome) control.Tally {
	tally.Calls++
	if outcome == control.ToolError || outcome == control.NoAnswer {
		tally.Errors++
	}
	return tally
}

// percentile is by nearest rank.
func percentile(sorted []float64, percent int) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*percent+99)/100-1]
}
