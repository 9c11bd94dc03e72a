package load

import (
	"cmp"
	"sort"
	"time"

	"tokbeat/probe"
)

// EndOf returns when one of a Monitor's requests ended, from the run's start, and whether it has.
func EndOf(entry *probe.Entry) (end time.Duration, ended bool) {
	summary := entry.FinalSummary()
	if summary == nil {
		return 0, false
	}
	return entry.InRun.Start + summary.Duration, true
}

// HasFailed reports whether one of a Monitor's requests has ended in a way that the run counts as a failure.
func HasFailed(entry *probe.Entry) bool {
	summary := entry.FinalSummary()
	return summary != nil && outcomeOf(summary.Ending) == failed
}

// TokensInLastSecond is the tokens that a Monitor's requests received in the second before a moment of the run.
// It is an estimate from each event's own count, since the server's count comes only at a stream's end.
func TokensInLastSecond(entries []*probe.Entry, now time.Duration) probe.Figure {
	tokens := 0
	for _, entry := range entries {
		events, until := entry.Stream.Events(), now-entry.InRun.Start
		first := sort.Search(len(events), func(i int) bool { return events[i].At > until-time.Second })
		for i := first; i < len(events) && events[i].At <= until; i++ {
			tokens += events[i].Tokens
		}
	}
	return probe.Figure{Value: float64(tokens), Known: true, Estimated: true}
}

// longestWait is the longer of a finished request's TTFT and its longest gap, in milliseconds.
func longestWait(entry *probe.Entry) float64 {
	summary := entry.FinalSummary()
	return max(summary.TTFT.Value, summary.LongestGap.Value)
}

// worseFirst orders finished requests: failures come first, and then longer waits.
func worseFirst(a, b *probe.Entry) int {
	switch aFailed, bFailed := HasFailed(a), HasFailed(b); {
	case aFailed && !bFailed:
		return -1
	case bFailed && !aFailed:
		return 1
	}
	return cmp.Compare(longestWait(b), longestWait(a))
}
