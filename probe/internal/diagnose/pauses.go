package diagnose

import (
	"cmp"
	"slices"
	"sort"

	"tokbeat/probe/internal/stats"
)

// An aftermath is what followed a pause. It is all that a client can tell the pause's cause by.
type aftermath int

const (
	paceResumed       aftermath = iota
	paceBegan                   // the pause was the first gap, so there was no pace before it
	backlogFollowed             // the tokens that the pause had time for came quickly after it
	heldStartCame               // the pause is part of the wait for the first token, and only its backlog shows it
	tooLittleFollowed           // the reply ended too soon to show a pace or a backlog
	clientGaveUp                // nothing followed
)

// A pause is a gap far longer than the rest.
type pause struct {
	Pause
	arrival    int     // the index of the arrival that ended it
	usualGap   float64 // that of the stretch that it is in
	aftermath  aftermath
	backlog    int        // the tokens that came right after it, beyond those of the usual pace
	activities []Activity // what the server was doing during it; it is a stall only if there are none
}

// pauseEndedBy describes a silence of some length that lasted until an arrival.
func pauseEndedBy(arrival Arrival, length float64) Pause {
	return Pause{At: arrival.At, Length: length, Channel: arrival.Channel, Event: arrival.Event}
}

// findPauses divides the intervals into ordinary ones and pauses.
// A slow start and a slow end are each judged by their own pace.
func (t *timing) findPauses(e *Evidence, intervals []interval) {
	limit := t.gapLimitOf(e, intervals)
	start, end := findSlowStretches(intervals, limit)
	if start > 0 || end < len(intervals) {
		t.slowStart = t.separatePauses(e, intervals[:start], t.gapLimitOf(e, intervals[:start]))
		limit = t.gapLimitOf(e, intervals[start:end])
	}
	t.usualGap, t.intervals = limit.usual, t.separatePauses(e, intervals[start:end], limit)
	if end < len(intervals) {
		limit = t.gapLimitOf(e, intervals[end:])
		t.slowEnd = t.separatePauses(e, intervals[end:], limit)
	}
	if silence := e.Ending.Abandoned; silence > limit.longest {
		last := e.lastArrival()
		p := pause{usualGap: limit.usual, aftermath: clientGaveUp}
		p.Pause = Pause{At: e.Ending.At, Length: silence, Channel: last.Channel, Event: last.Event}
		p.activities = explainingActivities(e, p.Pause)
		t.pauses = append(t.pauses, p)
	}
}

// findSlowStretches returns where a slow start stops and where a slow end begins.
// These are 0 and len(intervals) if there is neither.
func findSlowStretches(intervals []interval, limit gapLimit) (start, end int) {
	if !slices.ContainsFunc(intervals, limit.isPause) {
		return 0, len(intervals)
	}
	slowTimePerToken := slowStretchFactor * stats.Median(valuesOf(intervals, interval.timePerToken))
	start = slowPrefix(intervals, slowTimePerToken, limit)
	backwards := slices.Clone(intervals[start:])
	slices.Reverse(backwards)
	return start, len(intervals) - slowPrefix(backwards, slowTimePerToken, limit)
}

// slowPrefix returns the length of the longest slow stretch that the intervals begin with.
// It is 0 if that stretch has no gap that would otherwise be a pause.
func slowPrefix(intervals []interval, slowTimePerToken float64, limit gapLimit) (length int) {
	slowCount := 0
	for i, v := range intervals {
		if v.timePerToken() < slowTimePerToken {
			continue
		}
		slowCount++
		if count := i + 1; count >= minSlowStretchGaps && float64(slowCount) >= slowStretchShare*float64(count) {
			length = count
		}
	}
	if !slices.ContainsFunc(intervals[:length], limit.isPause) {
		return 0
	}
	return length
}

// separatePauses adds the pauses among some intervals to t.pauses.
// It returns the ordinary intervals, which are neither a pause nor the backlog of one.
func (t *timing) separatePauses(e *Evidence, intervals []interval, limit gapLimit) []interval {
	if !slices.ContainsFunc(intervals, limit.isPause) {
		return intervals
	}
	perToken := timePerTokenAwayFromPauses(e, intervals, limit)
	ordinary := make([]interval, 0, len(intervals))
	firstPause, backlogUntil := len(t.pauses), 0.0
	for _, v := range intervals {
		arrival := e.Arrivals[v.arrival]
		if !limit.isPause(v) {
			if arrival.At > backlogUntil {
				ordinary = append(ordinary, v)
			}
			continue
		}
		generationTime := perToken * float64(v.tokens+e.Counts.Unseen)
		wasWritingCall := v.wholeCalls > 0 && (perToken == 0 || v.gap <= limit.longest+wholeCallFactor*generationTime)
		if t.delays.explain(e, v.arrival, v.gap, "a pause") || wasWritingCall {
			continue
		}
		p := pause{Pause: pauseEndedBy(arrival, v.gap), arrival: v.arrival, usualGap: limit.usual}
		p.activities = explainingActivities(e, p.Pause)
		p.measureBacklog(e.Arrivals, cmp.Or(perToken, assumedTimePerToken))
		if p.CatchUp {
			backlogUntil = p.At + backlogWindow(v.gap, limit.usual)
		}
		t.pauses = append(t.pauses, p)
	}
	for i := firstPause; i < len(t.pauses); i++ {
		t.pauses[i].aftermath = aftermathOf(t.pauses[i], intervals[0], ordinary)
	}
	return ordinary
}

// aftermathOf takes the first interval of the pause's stretch, and the ordinary intervals of that stretch.
func aftermathOf(p pause, first interval, ordinary []interval) aftermath {
	before := sort.Search(len(ordinary), func(i int) bool { return ordinary[i].arrival > p.arrival })
	switch {
	case p.CatchUp:
		return backlogFollowed
	case len(ordinary)-before < minResumedGaps:
		return tooLittleFollowed
	case p.arrival == first.arrival:
		return paceBegan
	}
	return paceResumed
}

// explainingActivities returns the activities that account for a pause, or nil if they leave too much of it.
func explainingActivities(e *Evidence, p Pause) []Activity {
	activities, busy := activitiesWithin(e.Activities, p.At-p.Length, p.At)
	if p.Length-busy > max(busy, toolResultTime) {
		return nil
	}
	return activities
}

// activitiesWithin returns the activities that ended in a span of time, and how much of the span they took.
// It needs them in the order of their ends.
func activitiesWithin(activities []Activity, from, to float64) (within []Activity, busy float64) {
	endedBy := func(at float64) int {
		return sort.Search(len(activities), func(i int) bool { return activities[i].To > at })
	}
	within = activities[endedBy(min(from, to)):endedBy(to)]
	if len(within) == 0 {
		return nil, 0
	}
	start := to
	for _, activity := range within {
		start = min(start, activity.From)
	}
	return within, within[len(within)-1].To - max(start, from)
}
