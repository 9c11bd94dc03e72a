package probe

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

const (
	// utcClock stands beside the names of local clocks, for the streams that have a date and a zone.
	utcClock = ""
	// minGapOverMidnight is so long a pause that the earlier times of day more likely belong to the next day.
	minGapOverMidnight = 20 * time.Hour

	reasonOtherClock = "its time is on another clock than that of the other streams"
	caveatCurlRuns   = "a curl trace lines up with other files only to within a second"
	// curlRunError is that second, in milliseconds.
	curlRunError = 1000
)

var clockCaveats = map[string]string{
	LocalDate:      "the times have no zone, and are taken to share one",
	LocalTimeOfDay: "the times have no date, and are taken to be of one day, or one night",
}

// orderOnOneClock is orderByStart on the clock that most streams share. A stream on any other gets no start, since
// nothing says how far apart two clocks are. On a local clock, each row's Started is the local time, written as UTC.
func orderOnOneClock(rows []Row) {
	clock := commonestClock(rows)
	hasStart := map[*Entry]bool{}
	for _, row := range rows {
		hasStart[row.Entry] = !row.Started.IsZero() || row.localStart.Clock != ""
	}
	if clock != utcClock {
		startOnLocalClock(rows, clock)
	}
	orderByStart(rows)
	isRough := slices.ContainsFunc(rows, func(row Row) bool {
		return row.Start.Known && row.localStart.CurlRun != rows[0].localStart.CurlRun
	})
	for i, row := range rows {
		if row.Start.Known {
			rows[i].Start.Caveat, rows[i].LocalClock = clockCaveats[clock], clock
			if rows[i].Start.Estimated = isRough; isRough {
				rows[i].Start = rows[i].Start.withCaveat(caveatCurlRuns)
			}
		} else if hasStart[row.Entry] {
			rows[i].Start = Unknown(reasonOtherClock)
		}
	}
}

func startOnLocalClock(rows []Row, clock string) {
	nextDayBefore := firstStartOfEvening(rows, clock)
	for i, row := range rows {
		summary := *row.Summary // The collection's own copy never changes.
		summary.Started, rows[i].Summary = time.Time{}, &summary
		if local := row.localStart; local.Clock == clock {
			if summary.Started = time.Unix(0, 0).UTC().Add(local.At); local.At < nextDayBefore {
				summary.Started = summary.Started.AddDate(0, 0, 1)
			}
		}
	}
}

// commonestClock prefers UTC in a tie, and any stream with times to all that have none.
// It rules out a local clock if the dates of some of its streams show that they are of different days or zones.
func commonestClock(rows []Row) string {
	votes, zeros, isMixed := map[string]int{utcClock: 0}, map[string]time.Time{}, map[string]bool{}
	for _, row := range rows {
		weight, local := 1, row.localStart
		if row.Timed {
			weight = len(rows)
		}
		if !row.Started.IsZero() {
			votes[utcClock] += weight
		}
		if local.Clock == "" {
			continue
		}
		if votes[local.Clock] += weight; !row.Started.IsZero() {
			zero := row.Started.Add(-local.At)
			zeros[local.Clock] = cmp.Or(zeros[local.Clock], zero)
			isMixed[local.Clock] = isMixed[local.Clock] || !zero.Equal(zeros[local.Clock])
		}
	}
	maps.DeleteFunc(votes, func(clock string, _ int) bool { return isMixed[clock] })
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return votes[a] - votes[b] })
}

// firstStartOfEvening returns the earliest start before a midnight that falls between two files.
// If there is none, it returns a time that no start is before.
func firstStartOfEvening(rows []Row, clock string) time.Duration {
	var starts []time.Duration
	for _, row := range rows {
		if clock == LocalTimeOfDay && row.localStart.Clock == clock {
			starts = append(starts, row.localStart.At)
		}
	}
	slices.Sort(starts)
	for i := 1; i < len(starts) && starts[i] < 24*time.Hour; i++ {
		if starts[i]-starts[i-1] >= minGapOverMidnight {
			return starts[i]
		}
	}
	return math.MinInt64
}
