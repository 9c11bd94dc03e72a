package capture

import (
	"fmt"
	"hash/fnv"
	"net/http"
	"slices"
	"time"

	"tokbeat/probe"
)

// setStarts notes when each stream of a log began. Its times must count from one fixed moment.
func setStarts(all []*series) {
	first := slices.MinFunc(all, func(a, b *series) int { return a.line(0) - b.line(0) })
	stamp, clock := first.stamps[0], ""
	switch {
	case stamp.format == dateTime:
		clock = probe.LocalDate
	case stamp.format == timeOfDay && stamp.hasHour && !first.isNearZero():
		clock = probe.LocalTimeOfDay
	case len(all) > 1 && isOneRunningClock(all):
		clock = clockName(all)
	}
	for _, s := range all {
		// The first stream keeps the log's own zero, if that may be the moment of its request.
		if !s.isNearZero() || clock != "" && s != first {
			s.stream.zero = s.values[0]
		}
		switch zero := s.stream.zero; {
		case s.stamps[0].hasZone || stamp.format == numberTime && zero >= minEpoch:
			s.stream.started = time.Unix(0, int64(zero))
		case clock != "":
			s.stream.localStart = probe.LocalStart{Clock: clock, At: zero}
		}
	}
}

// isOneRunningClock reports whether the times rise through the whole log. They do not if each stream has a stopwatch
// of its own, and then nothing says how far apart the streams were.
func isOneRunningClock(all []*series) bool {
	var latest time.Duration
	for _, t := range inFileOrder(all) {
		if *t.value < latest-maxDisorder {
			return false
		}
		latest = max(latest, *t.value)
	}
	return true
}

// clockName names a log's own clock after its times, so that it is the same whenever the log is read.
func clockName(all []*series) string {
	hash := fnv.New64a()
	for _, s := range all {
		_, _ = fmt.Fprint(hash, s.values) // A hash takes every write.
	}
	return fmt.Sprintf("log-%016x", hash.Sum64())
}

const (
	// zoneStep divides the offset of every time zone.
	zoneStep      = 15 * time.Minute
	maxZoneOffset = 14 * time.Hour
	// maxDateError allows for a Date header's whole seconds, and for a server's clock that is a little off.
	maxDateError = 10 * time.Second
)

const datedRemark = "the start's date and zone come from the server's Date header, which agrees with the file's times"

// dateByServer gives a date and a zone to local starts, if every Date header in the file points to the same ones.
// The times stay those of the file's own clock.
func dateByServer(traces []probe.Trace) {
	var clock string
	var clockZero time.Time
	for _, trace := range traces {
		start, response := trace.Header.LocalStart, trace.Response
		isCivil := start.Clock == probe.LocalDate || start.Clock == probe.LocalTimeOfDay
		if !isCivil || response == nil || response.Untimed || trace.Header.Clock == probe.ClockNone {
			continue
		}
		date, err := http.ParseTime(response.Headers["date"])
		if err != nil {
			continue
		}
		implied := date.Add(-start.At - response.At)
		zero := implied.Round(zoneStep)
		isOtherDay := start.Clock == probe.LocalDate && zero.Sub(time.Unix(0, 0)).Abs() > maxZoneOffset
		isOtherZone := clock != "" && !zero.Equal(clockZero)
		if implied.Sub(zero).Abs() > maxDateError || isOtherDay || isOtherZone || !hasISOYear(zero) {
			return
		}
		clock, clockZero = start.Clock, zero
	}
	for i := range traces {
		if header := &traces[i].Header; clock != "" && header.LocalStart.Clock == clock {
			header.Started = clockZero.Add(header.LocalStart.At)
			header.Remarks = append(slices.Clip(header.Remarks), datedRemark)
		}
	}
}
