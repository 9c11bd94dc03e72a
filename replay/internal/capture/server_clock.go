package capture

import (
	"cmp"
	"time"

	"tokbeat/probe"
)

// assignServerTimes uses the created_at of Ollama's lines, if in every stream it advances and is finer than a second.
func assignServerTimes(streams []*loggedStream) timing {
	times, starts := make([][]time.Duration, len(streams)), make([]time.Time, len(streams))
	for n, stream := range streams {
		var now time.Duration
		hasFraction := false
		for _, e := range stream.entries {
			if created := e.createdAt(); !created.IsZero() {
				starts[n] = cmp.Or(starts[n], created)
				now, hasFraction = max(now, created.Sub(starts[n])), hasFraction || created.Nanosecond() != 0
			}
			times[n] = append(times[n], now)
		}
		if now > MaxDuration {
			return untimed("created_at takes a stream " + OverLimit + ", so it is not used, and there is no timing")
		} else if !hasFraction || now == 0 {
			return untimed(noTimesRemark)
		}
	}
	for n, stream := range streams {
		stream.times, stream.started, stream.zero = times[n], starts[n], starts[n].Sub(starts[0])
	}
	return timing{clock: probe.ClockServer, origin: probe.OriginUnknown, remarks: []string{
		"timed by created_at, the server's own clock: it shows generation, and cannot show buffering or TTFT",
	}}
}

// createdAt returns the zero time unless the entry is one of Ollama's lines.
func (e *entry) createdAt() time.Time {
	if e.kind != bareJSON {
		return time.Time{}
	}
	return ParseDate(e.get("created_at").Str)
}

// maxAgreedDrift is what a log's whole seconds can seem to gain on the server's clock when the reader keeps up.
const maxAgreedDrift = 1500 * time.Millisecond

// compareWithServer is for a log in whole seconds. It reports whether its events have the server's times too, and if
// so, whether the log's clock gains on the server's within some stream.
func compareWithServer(all []*series) (hasServerTimes, drifts bool) {
	for _, s := range all {
		var leastLag time.Duration
		isFirst, next := true, 0
		for i, e := range s.stream.entries {
			for next+1 < len(s.indexes) && s.indexes[next+1] <= i {
				next++
			}
			if created := e.createdAt(); created.Nanosecond() != 0 {
				lag := s.values[next] - time.Duration(created.UnixNano())
				if isFirst || lag < leastLag {
					leastLag = lag
				}
				hasServerTimes, isFirst, drifts = true, false, drifts || lag-leastLag > maxAgreedDrift
			}
		}
	}
	return hasServerTimes, drifts
}

// inServerTime times a log by the server's clock, with which its own whole seconds agree.
func inServerTime(streams []*loggedStream) timing {
	t := assignServerTimes(streams)
	if t.clock == probe.ClockServer {
		t.remarks = append(t.remarks, "the log's own times are whole seconds and keep pace with the server's, "+
			"so its reader did not fall behind by more than that")
	}
	return t
}
