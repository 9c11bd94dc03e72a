package probe

import "time"

// The local clocks that several files can share.
const (
	// LocalDate has a date but no zone. Its times count from the start of 1970 on that clock.
	LocalDate = "date"
	// LocalTimeOfDay has no date. Its times count from the midnight before the file begins, and may pass 24 hours.
	LocalTimeOfDay = "time-of-day"
)

// A LocalStart is a stream's time zero on the clock of a source that lacks the date or the zone. It sets the stream
// beside others on the same clock, and says nothing of UTC. The zero value means that there is none.
type LocalStart struct {
	// Clock is LocalDate, LocalTimeOfDay, or any other name that only the streams of one running clock share.
	Clock string        `json:"clock"`
	At    time.Duration `json:"ns"`
	// CurlRun is the same for the streams of one curl trace, and "" for any other. curl sets its stamps to the clock
	// in whole seconds when it starts, so they are exact within a trace, and up to a second off between two.
	CurlRun string `json:"curl_run,omitempty"`
}
