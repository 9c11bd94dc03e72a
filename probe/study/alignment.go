package study

import (
	"time"

	"tokbeat/probe"
)

// An Alignment says how the streams of the two sides are set on one clock.
type Alignment struct {
	// Zeros has the moment of each stream that is time zero on that clock.
	Zeros [2]time.Duration
	// Reason is "" if time zero is the request. Otherwise it is each stream's first chunk, and Reason says why.
	Reason string
}

// align goes by the first chunks if a stream does not say when its request was sent. Its own time zero is then only
// where its log begins, and would make it look as if it had hardly waited.
func align(a, b *probe.Report) Alignment {
	lacksRequest := func(r *probe.Report) bool { return r.Timed() && r.Origin == probe.OriginUnknown }
	reason := ""
	switch {
	case lacksRequest(a) && lacksRequest(b):
		reason = "neither request's time is known"
	case lacksRequest(a):
		reason = "the time of A's request is unknown"
	case lacksRequest(b):
		reason = "the time of B's request is unknown"
	default:
		return Alignment{}
	}
	return Alignment{Zeros: [2]time.Duration{firstChunkAt(a), firstChunkAt(b)}, Reason: reason}
}

// firstChunkAt is 0 if the stream has no chunk or no times.
func firstChunkAt(r *probe.Report) time.Duration {
	for i := range r.Counts.Events {
		if event := r.Event(i); event.IsOutput() && r.Timed() {
			return event.At
		}
	}
	return 0
}
