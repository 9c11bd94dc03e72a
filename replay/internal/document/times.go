package document

import (
	"time"

	"tokbeat/probe/units"
)

// maxTime is where a file's times stop, so that their sums cannot overflow. A stream that long is refused later.
const maxTime = 365 * 24 * time.Hour

// fromMs takes a time from a file, where a negative one means that there is none.
func fromMs(ms float64) time.Duration {
	if ms > 0 {
		return units.FromMs(min(ms, units.Ms(maxTime)))
	}
	return 0
}

// between is the time from one count of nanoseconds to another, or 0 if the second is not later.
func between(from, to int64) time.Duration {
	if from < 0 || to <= from {
		return 0
	}
	return min(time.Duration(to-from), maxTime)
}
