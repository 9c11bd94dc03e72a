package diagnose

import (
	"math"
	"slices"
	"sort"

	"tokbeat/probe/internal/stats"
)

// A sequel is what followed a pause, which is all that a client can tell its cause by.
type sequel int

const (
	paceResumed sequel = iota
	paceBegan          // it was the first gap, so there was no pace before it
	backlogCame
	openingCame // it lies in the wait for the first token, and only its backlog shows it
	littleCame
	clientGaveUp
)

// A pause is a gap far longer than the rest.
type pause struct {
	Pause
	arrival int
	usual   float64 // the gap of the stretch that it is in
	sequel  sequel
	backlog int        // tokens that came right after, beyond the usual
	during  []Activity // what the events say filled it; it is a stall only if there is none
}

// findPauses parts the steps into the usual and the far longer.
// A slow start and a slow end are each judged by their own pace.
func (r *rhythm) findPauses(e *Evidence, steps []step) {
	limit := r.limitFor(e, steps)
	start, end := slowEnds(steps, limit)
	if start > 0 || end < len(steps) {
		r.slowStart = r.takePauses(e, steps[:start], r.limitFor(e, steps[:start]))
		limit = r.limitFor(e, steps[start:end])
	}
	r.pace, r.steps = limit.usual, r.takePauses(e, steps[start:end], limit)
	if end < len(steps) {
		limit = r.limitFor(e, steps[end:])
		r.slowEnd = r.takePauses(e, steps[end:], limit)
	}
	if silence := e.Ending.Abandoned; silence > limit.longest {
		last := e.Arrivals[len(e.Arrivals)-1]
		p := pause{Pause: Pause{At: e.Ending.At, Length: silence, Channel: last.Channel, Event: last.Event}, usual: limit.usual}
		p.sequel, p.during = clientGaveUp, explanation(e, p.Pause)
		r.pauses = append(r.pauses, p)
	}
}

// A gapLimit is the usual gap of some steps, and the longest that is no pause among them.
type gapLimit struct{ usual, longest float64 }

func (l gapLimit) isPause(s step) bool {
	return s.gap > l.longest && (s.arrival > 1 || s.gap > noticeableFirstGap)
}

// outlier is the length from which a gap stands apart from all up to a given one.
func (l gapLimit) outlier(ordinary float64) float64 {
	return max(2*ordinary+outlierMargin, outlierFactor*l.usual)
}

func (r *rhythm) limitFor(e *Evidence, steps []step) gapLimit {
	if len(steps) == 0 {
		return gapLimit{longest: LongWait}
	}
	gaps := measure(steps, gapOf)
	stats.Sort(gaps)
	limit := gapLimit{usual: gaps[(len(gaps)-1)/2]}
	limit.longest = min(limit.usual*jitterFactor(gaps), max(noticeableLargeEventGap, stallDecileFactor*stats.Quantile(gaps, .9)))
	for i := (len(gaps) - 1) * 3 / 4; i < len(gaps)-1; i++ {
		if gaps[i+1] > limit.outlier(gaps[i]) {
			limit.longest = min(limit.longest, limit.outlier(gaps[i]))
		}
	}
	noticed := float64(noticeableGap)
	if r.hasBeat {
		limit.longest = min(limit.longest, stallPeriods*limit.usual)
	} else if e.Counts.WindowTokens >= largeEventTokens*e.Counts.WindowEvents {
		noticed = noticeableLargeEventGap
	}
	limit.longest = max(limit.longest, noticed)
	return limit
}

// jitterFactor is how many times the median a gap must be before chance no longer explains it.
func jitterFactor(sorted []float64) float64 {
	n := float64(len(sorted))
	if n < EnoughGaps {
		return maxStallFactor
	}
	// The upper quartile and decile lie 0.674 and 1.282 deviations above the median. The quartile
	// is safe from stalls, so it limits what the decile may claim.
	above := func(p, deviations float64) float64 {
		return math.Log(stats.Quantile(sorted, p)/stats.Quantile(sorted, .5)) / deviations
	}
	below := -above(.25, 0.674)
	deviation := min(above(.9, 1.282), 3*max(above(.75, 0.674), below)+0.1)
	deviation = max(deviation, below/2) * (1 + 3/math.Sqrt(n)) // few gaps often understate it
	deviations := math.Sqrt2 * math.Erfcinv(2/(streamsPerFalseStall*n))
	return min(max(math.Exp(deviation*deviations), minStallFactor), maxStallFactor)
}

// slowEnds returns where a slow start stops and where a slow end begins: 0 and len(steps) if there are none.
func slowEnds(steps []step, limit gapLimit) (start, end int) {
	if !slices.ContainsFunc(steps, limit.isPause) {
		return 0, len(steps)
	}
	perToken := func(s step) float64 { return s.length / float64(s.tokens) }
	slow := slowStretchFactor * stats.Median(measure(steps, perToken))
	slowRun := func(steps []step) (length int) {
		slowSteps := 0
		for i, s := range steps {
			if perToken(s) < slow {
				continue
			}
			if slowSteps++; i+1 >= minSlowStretchGaps && float64(slowSteps) >= slowStretchShare*float64(i+1) {
				length = i + 1
			}
		}
		if !slices.ContainsFunc(steps[:length], limit.isPause) {
			return 0
		}
		return length
	}
	start = slowRun(steps)
	backwards := slices.Clone(steps[start:])
	slices.Reverse(backwards)
	return start, len(steps) - slowRun(backwards)
}

// takePauses notes the pauses among some steps, and returns the steps that are neither a pause nor its backlog.
func (r *rhythm) takePauses(e *Evidence, steps []step, limit gapLimit) []step {
	if !slices.ContainsFunc(steps, limit.isPause) {
		return steps
	}
	perToken, ordinary := undisturbedPace(e, steps, limit), make([]step, 0, len(steps))
	first, backlogUntil := len(r.pauses), 0.0
	for _, s := range steps {
		arrival := e.Arrivals[s.arrival]
		switch {
		case !limit.isPause(s) && arrival.At > backlogUntil:
			ordinary = append(ordinary, s)
		case !limit.isPause(s), r.observer.explains(e, s.arrival, s.gap, "a pause"):
		case arrival.WholeCalls && s.gap <= limit.longest+wholeCallFactor*perToken*float64(s.tokens):
		default:
			p := pause{Pause: Pause{At: arrival.At, Length: s.gap, Channel: arrival.Channel, Event: arrival.Event}}
			p.arrival, p.usual, p.during = s.arrival, limit.usual, explanation(e, p.Pause)
			if p.weighBacklog(e.Arrivals, s.tokens, perToken); p.CatchUp {
				backlogUntil = p.At + limit.backlogTime(s.gap)
			}
			r.pauses = append(r.pauses, p)
		}
	}
	for i := first; i < len(r.pauses); i++ {
		p := &r.pauses[i]
		before := sort.Search(len(ordinary), func(n int) bool { return ordinary[n].arrival > p.arrival })
		switch {
		case p.CatchUp:
			p.sequel = backlogCame
		case len(ordinary)-before < minResumedGaps:
			p.sequel = littleCame
		case p.arrival == steps[0].arrival:
			p.sequel = paceBegan
		}
	}
	return ordinary
}

// backlogTime is how long after a pause its backlog may take to come.
func (l gapLimit) backlogTime(pause float64) float64 {
	return max(backlogWindowShare*pause, backlogWindowGaps*l.usual)
}

// undisturbedPace is the time per token away from the pauses, since a backlog would pass for a quick pace.
func undisturbedPace(e *Evidence, steps []step, limit gapLimit) float64 {
	var undisturbed []step
	until := 0.0
	for _, s := range steps {
		if at := e.Arrivals[s.arrival].At; limit.isPause(s) {
			until = max(until, at+limit.backlogTime(s.gap))
		} else if at > until {
			undisturbed = append(undisturbed, s)
		}
	}
	if len(undisturbed) == 0 {
		undisturbed = slices.DeleteFunc(slices.Clone(steps), limit.isPause)
	}
	return timePerToken(undisturbed)
}

// weighBacklog tells a pause in delivery, after which the missing tokens come at once, from one in generation.
func (p *pause) weighBacklog(arrivals []Arrival, tokensAtOnce int, perToken float64) {
	after, until := arrivals[p.arrival:], p.At+gapLimit{usual: p.usual}.backlogTime(p.Length)
	within := sort.Search(len(after), func(i int) bool { return after[i].At > until })
	tokens := 0
	for _, arrival := range after[:within] {
		tokens += arrival.Tokens
	}
	took, worth := after[within-1].At-p.At+p.usual, float64(tokens)*perToken
	p.backlog = int(math.Round((worth - took) / perToken))
	p.CatchUp = worth-took >= backlogShare*(p.Length-p.usual) ||
		worth >= finalBacklogFactor*took && within == len(after) ||
		float64(tokensAtOnce)*perToken-p.usual >= longBacklogTime
}

// findHeldOpening finds a backlog that comes with the first token, after a wait long enough to have made it.
func (r *rhythm) findHeldOpening(e *Evidence, clumps []clump) {
	first := clumps[0]
	if len(r.steps) < EnoughGaps || first.events < heldStartEvents || first.innerGap() > maxForwardingGap {
		return
	}
	usualClump := float64(e.Counts.WindowEvents-first.events) / float64(len(clumps)-1)
	held, wait := float64(first.events)/usualClump*r.pace, first.start-e.Wait.Start
	if float64(first.events) < heldStartFactor*usualClump || held < noticeableGap || wait < backlogShare*held ||
		r.observer.explains(e, 0, held, "the first events arriving together") {
		return
	}
	arrival := e.Arrivals[0]
	r.pauses = slices.Insert(r.pauses, 0, pause{
		Pause: Pause{At: arrival.At, Length: min(held, wait), Channel: arrival.Channel, Event: arrival.Event, CatchUp: true},
		usual: r.pace, sequel: openingCame, backlog: first.tokens,
	})
}

// explanation returns the activities that account for a pause, or nil.
func explanation(e *Evidence, p Pause) []Activity {
	activities, busy := activitiesWithin(e.Activities, p.At-p.Length, p.At)
	if p.Length-busy > max(busy, toolResultTime) {
		return nil
	}
	return activities
}

// activitiesWithin returns those that ended in a span of time, and how much of it they took.
// The activities are in the order of their ends.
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
