package diagnose

// A timing is what the arrivals' times show. It is worked out once, and all rules share it.
type timing struct {
	// hold is set if the output came all at once. Nothing else is set then.
	hold *hold
	// pattern is set if the output came in clumps as a rule.
	pattern *clumpPattern
	// hasClumps says that many events came together, with or without a pattern. The gaps that are left are then the
	// server's own periods, which are steady.
	hasClumps bool

	// usualGap is the median gap, which in a clumped stream is that between clumps.
	usualGap float64
	// intervals are those at the usual pace. They leave out pauses, backlogs, and a slow start or end.
	intervals []interval
	// slowStart and slowEnd are stretches in which the gaps are so long that each would pass for a pause.
	slowStart, slowEnd []interval
	// pauses are in the order of time.
	pauses []pause
	// finalBacklog is set if the rest of the reply came at once, with no pause before it.
	finalBacklog *clump

	// delays holds what the observer's own lag could explain. The other fields leave that out.
	delays observerDelays
}

// An interval is a gap and the clump that follows it. In a smooth stream, each clump is one event.
type interval struct {
	arrival int     // the index of the clump's first arrival
	gap     float64 // the silence before the clump
	length  float64 // the silence and the clump together
	tokens  int     // those of the clump, with an allowance for the syntax of its whole calls

	wholeCalls int
}

func analyseTiming(e *Evidence) (t timing) {
	if len(e.Arrivals) == 0 || e.NotStreamed || e.AskedForNoStream {
		return t
	}
	if held := findHold(e); held != nil {
		if !t.delays.explain(e, held.arrival, held.wait, "the output arriving at once") {
			t.hold = held
		}
		return t
	}
	var clumps []clump
	clumps, t.pattern = analyseClumps(e)
	intervals := intervalsBetween(clumps)
	t.hasClumps = areClumped(e, clumps)
	t.findPauses(e, intervals)
	if t.pattern != nil && t.delays.explainMost(e, intervals, "the clumps") {
		t.pattern, t.intervals = nil, nil
	}
	if t.isBursty() {
		t.intervals = nil // Bursts show the pace of a buffer, and not that of the model.
	}
	t.findHeldStart(e, clumps)
	t.findFinalBacklog(e, clumps)
	return t
}

func (t *timing) isBursty() bool { return t.pattern != nil && t.pattern.areBursts }

func intervalsBetween(clumps []clump) []interval {
	intervals := make([]interval, len(clumps)-1)
	for i, c := range clumps[1:] {
		from := clumps[i].end
		intervals[i] = interval{
			arrival: c.arrival, gap: c.start - from, length: c.end - from,
			tokens: c.tokens + callSyntaxTokens*c.wholeCalls, wholeCalls: c.wholeCalls,
		}
	}
	return intervals
}

func (v interval) timePerToken() float64 { return v.length / float64(v.tokens) }

// timePerToken is the mean over all the intervals' tokens, or 0 if there are no intervals.
func timePerToken(intervals []interval) float64 {
	total, tokens := 0.0, 0
	for _, v := range intervals {
		total, tokens = total+v.length, tokens+v.tokens
	}
	return total / float64(max(tokens, 1))
}

// longestGap needs at least one arrival.
func longestGap(arrivals []Arrival) (longest float64) {
	for i, arrival := range arrivals[1:] {
		longest = max(longest, arrival.At-arrivals[i].At)
	}
	return longest
}

func gapsOf(intervals []interval) []float64 {
	return valuesOf(intervals, func(v interval) float64 { return v.gap })
}

// valuesOf takes one number from each item.
func valuesOf[T any](items []T, value func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}
