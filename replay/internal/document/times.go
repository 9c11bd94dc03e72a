package document

import (
	"strings"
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

// parseDate returns the zero time unless the text has a date, a time and a zone.
func parseDate(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if date, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return date.UTC()
		}
	}
	return time.Time{}
}

// between is the time from one count of nanoseconds to another, or 0 if the second is not later.
func between(from, to int64) time.Duration {
	if from < 0 || to <= from {
		return 0
	}
	return min(time.Duration(to-from), maxTime)
}
