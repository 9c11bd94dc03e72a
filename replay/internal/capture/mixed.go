package capture

import (
	"errors"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
)

const howToPart = "their events carry no id to part them by; keep the lines of one request, as with grep"

var (
	errStartsInside = errors.New("a second reply starts inside the first, and " + howToPart)
	errMixed        = errors.New("the lines of several replies are mixed here, and " + howToPart)
)

// checkApart fails where a log seems to hold the events of several replies, and no id tells which is whose.
// Each log has its trace at the same index.
func checkApart(logs []*streamLog, traces []probe.Trace) error {
	broken := 0 // the line at which a reply opened while another was open
	for i, log := range logs {
		if line := log.repeatsItself(); line > 0 {
			return LineError{line, errMixed}
		}
		if i == 0 || areApart(logs[i-1], log) {
			continue
		}
		before := logs[i-1]
		if log.opened && !before.ended && broken == 0 {
			broken = log.firstEvent().line
		}
		// A reply that opens in another is a second try only if it is seen to end, and holds no more than it counts.
		isInside := log.opened && !before.ended && !before.failed() &&
			(before.opened && !log.ended && i == len(logs)-1 || surplus(traces[i]) > 0)
		isRest := !log.opened && (log.events > 1 || log.ended || log.finishes > 0) && log.continues(before, traces[i-1:])
		switch {
		case broken > 0 && (isInside || isRest):
			return LineError{broken, errStartsInside}
		case isRest:
			return LineError{log.firstEvent().line, errMixed}
		}
	}
	return nil
}

// areApart reports whether a status line or ids part two logs. The last few events of a reply whose id
// keeps changing can seem to keep theirs.
func areApart(a, b *streamLog) bool {
	return b.entries[0].kind == statusLine || a.id != b.id && (a.id != "" || b.events > eventsPerReply+1)
}

// continues reports whether a log is the rest of a reply whose start lies in the log before.
// traces starts with those of the two.
func (l *streamLog) continues(before *streamLog, traces []probe.Trace) bool {
	if l.firstEvent().hasRole() {
		if next := l.event(1); !next.hasRole() {
			return false // It has its own start.
		}
	} else if before.firstEvent().hasRole() && l.firstEvent().get("choices.0").Exists() {
		return true
	}
	if before.opened {
		return l.firstEvent().get("type").Exists()
	}
	earlier, later := probe.Inspect(traces[0]).Report(), probe.Inspect(traces[1]).Report()
	if over, known := uncounted(earlier); known {
		under, _ := uncounted(later)
		return over > 0 && under <= 0
	}
	if 2*later.Counts.OutputEvents >= earlier.Counts.OutputEvents {
		return false
	}
	return later.Counts.OutputEvents == 0 && l.finishes > 0 || l.keepsPace(before)
}

// keepsPace reports whether a log starts too soon after the one before to have been asked for after it.
func (l *streamLog) keepsPace(before *streamLog) bool {
	if l.times == nil || before.times == nil {
		return false
	}
	const mostGaps = 2
	span := slices.Max(before.times) - before.times[0]
	wait := l.zero + l.times[0] - before.zero - slices.Max(before.times)
	return wait.Abs() <= mostGaps*span/time.Duration(before.events)
}

// uncounted returns how many more output events a stream has than its server counted tokens.
func uncounted(report *probe.Report) (events int, known bool) {
	if count := report.Tokens.Output; count.Known && !count.Estimated {
		return report.Counts.OutputEvents - int(count.Value), true
	}
	return 0, false
}

func surplus(trace probe.Trace) int {
	events, _ := uncounted(probe.Inspect(trace).Report())
	return events
}

// repeatsItself returns the line at which a log ends for the second time, or at which the numbers of its
// events have kept going back. It returns 0 for a log that does neither.
func (l *streamLog) repeatsItself() int {
	const mostFalls = 2 // A stream that was resumed repeats some events.
	var number int64
	var before string
	events, repeats, ends, falls := 0, 0, 0, 0
	for _, e := range l.entries {
		if !isData(e) {
			continue
		}
		if events++; e.text == before && events%2 == 0 {
			repeats++
		}
		if before = e.text; e.isDone() {
			ends++
		} else if strings.Contains(e.text, `"sequence_number"`) {
			next := e.get("sequence_number").Int()
			if next < number {
				falls++
			}
			number = next
		}
		isLoggedTwice := 2*repeats == events
		if ends > 1 && l.finishes == ends && !isLoggedTwice || falls > mostFalls {
			return e.line
		}
	}
	return 0
}

// event returns a log's nth event, or an empty entry.
func (l *streamLog) event(n int) entry {
	for _, e := range l.entries {
		if isData(e) {
			if n--; n < 0 {
				return e
			}
		}
	}
	return entry{}
}

func (l *streamLog) firstEvent() entry { return l.event(0) }

// failed reports whether a log ends in an error, which leaves nothing of its reply to come.
func (l *streamLog) failed() bool {
	last := l.event(l.events - 1)
	return last.name == "error" || last.get("error").Exists() || last.get("type").Str == "error"
}
