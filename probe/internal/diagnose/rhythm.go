package diagnose

import (
	"math"

	"tokbeat/probe/internal/stats"
)

// A rhythm is the one reading of a stream's timing that all rules share,
// so that one cause gives one finding.
type rhythm struct {
	held   *hold   // the output came all at once
	clumps []clump // or in bursts
	pauses []pause // far above the pace, which for bursts is their period
	pace   float64 // the usual gap
	steps  []step  // the gaps that are neither pauses nor within a clump
	slow   []step  // the gaps from where the pace fell for good, if it did so at a stroke

	// lateFor names what the observer's own lateness could explain. That part is left out above.
	lateFor   string
	lateAt    []float64
	worstLate float64
}

// A hold is a wait, and the run of arrivals that ended it.
type hold struct {
	at, wait, length float64
	events           int
}

// A clump is a run of arrivals with next to no time between them.
type clump struct {
	start, end    float64
	events, bytes int
}

// A step is the gap before one clump, which in a smooth stream is one event.
type step struct {
	arrival int
	gap     float64
	tokens  int
}

func findRhythm(e Evidence) rhythm {
	var r rhythm
	if len(e.Arrivals) == 0 || e.Whole {
		return r
	}
	if held, first := findHold(e); held != nil {
		if !r.blameObserver(e, first, held.wait, "the output arriving at once") {
			r.held = held
		}
		return r
	}
	clumps, steps := findClumps(e.Arrivals)
	isBursty := !e.ServerClock && looksBursty(clumps, e.WindowEvents, e.Tick)
	if !isBursty && len(clumps) < len(e.Arrivals)/fastClump {
		steps = everyStep(e.Arrivals)
	}
	r.findPauses(e, steps)
	if isBursty && !r.blameObserverForMost(e, steps, "the bursts") {
		r.clumps = clumps
	}
	if isBursty {
		r.steps = nil
	} else {
		r.findSlowTail(steps)
		r.findHeldOpening(e, clumps[0])
	}
	return r
}

// findHold looks for the shortest run of arrivals that has nearly all the events, and a wait before it.
func findHold(e Evidence) (held *hold, first int) {
	enough := e.WindowEvents >= bufferedEvents || e.WindowEvents >= bufferedLargeEvents && e.WindowTokens >= bufferedTokens
	if !e.Finished || e.ServerClock || !enough {
		return nil, 0
	}
	arrivals, wanted := e.Arrivals, int(math.Ceil(bufferedShare*float64(e.WindowEvents)))
	best, last := hold{length: math.Inf(1)}, 0
	for from, to, events := 0, 0, 0; to < len(arrivals); to++ {
		for events += arrivals[to].Events; events-arrivals[from].Events >= wanted; from++ {
			events -= arrivals[from].Events
		}
		if length := arrivals[to].At - arrivals[from].At; events >= wanted && length < best.length {
			best, first, last = hold{length: length, events: events}, from, to
		}
	}
	allowed := bufferedGap
	if float64(last-first+1) <= (1-bufferedSharedReads)*float64(best.events) {
		allowed = bufferedGapOverNetwork
	}
	if best.length > allowed*float64(best.events-1) {
		return nil, 0
	}
	// The run began at the end of the longest silence before it.
	best.at, best.wait, last = arrivals[0].At, arrivals[0].At, first
	if first = 0; !e.FromRequest {
		best.wait = 0
	}
	for i := 1; i <= last; i++ {
		if gap := arrivals[i].At - arrivals[i-1].At; gap > best.wait {
			best.at, best.wait, first = arrivals[i].At, gap, i
		}
	}
	if best.wait >= max(bufferedWait, bufferedWaitFactor*best.length) {
		return &best, first
	}
	if !e.FromRequest && best.events >= bufferedEventsWithoutWait && max(best.length, e.Tick*clockTicks) <= clumpLength {
		best.wait = 0
		return &best, first
	}
	return nil, 0
}

func findClumps(arrivals []Arrival) (clumps []clump, steps []step) {
	events := 0
	for _, arrival := range arrivals {
		events += arrival.Events
	}
	meanGap := (arrivals[len(arrivals)-1].At - arrivals[0].At) / float64(max(events-1, 1))
	together := min(meanGap/togetherFactor, togetherGap)
	clumps, steps = make([]clump, 0, len(arrivals)), make([]step, 0, len(arrivals))
	for i, arrival := range arrivals {
		if i == 0 || arrival.At-arrivals[i-1].At > together {
			clumps = append(clumps, clump{start: arrival.At})
			if i > 0 {
				steps = append(steps, step{arrival: i, gap: arrival.At - arrivals[i-1].At})
			}
		}
		c := &clumps[len(clumps)-1]
		c.end, c.events, c.bytes = arrival.At, c.events+arrival.Events, c.bytes+arrival.Bytes
		if len(steps) > 0 {
			steps[len(steps)-1].tokens += arrival.Tokens
		}
	}
	return clumps, steps
}

func looksBursty(clumps []clump, events int, tick float64) bool {
	large, clumped := 0, 0
	for _, c := range clumps {
		if c.events >= clumpEvents {
			large, clumped = large+1, clumped+c.events
		}
	}
	if float64(clumped) < clumpedShare*float64(events) || large < 2 || large == 2 && clumped < 2*loneClumpEvents {
		return false
	}
	var lengths []float64
	for _, c := range clumps {
		if c.events >= clumpEvents {
			lengths = append(lengths, c.end-c.start)
		}
	}
	period, length := stats.Median(periodsOf(clumps)), stats.Median(lengths)
	if length > clumpLength/2 && length*float64(large)/float64(clumped-large) > clumpPace {
		return false
	}
	return period >= burstPeriod && period > clockTicks*tick && length <= min(clumpLength, clumpDuty*period)
}

func periodsOf(clumps []clump) []float64 {
	periods := make([]float64, len(clumps)-1)
	for i := range periods {
		periods[i] = clumps[i+1].start - clumps[i].start
	}
	return periods
}

// couldHaveMerged reports whether the observer's lateness can have bent this arrival's time.
// The kernel stamps a lone event rightly however late it is read.
func couldHaveMerged(e Evidence, arrival Arrival) bool { return !e.KernelClock || arrival.Events > 1 }

func explains(e Evidence, arrival int, gap float64) bool {
	a := e.Arrivals[arrival]
	return a.Lag > 0 && a.Lag >= lagShare*gap && couldHaveMerged(e, a)
}

func (r *rhythm) blameObserver(e Evidence, arrival int, gap float64, what string) bool {
	if gap == 0 || !explains(e, arrival, gap) {
		return false
	}
	r.lateFor, r.lateAt = what, append(r.lateAt, e.Arrivals[arrival].At)
	r.worstLate = max(r.worstLate, e.Arrivals[arrival].Lag)
	return true
}

func (r *rhythm) blameObserverForMost(e Evidence, steps []step, what string) bool {
	trial := *r
	blamed := 0
	for _, s := range steps {
		if trial.blameObserver(e, s.arrival, s.gap, what) {
			blamed++
		}
	}
	if 2*blamed <= len(steps) {
		return false
	}
	*r = trial
	return true
}
