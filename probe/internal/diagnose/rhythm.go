package diagnose

import (
	"math"
	"slices"
	"sort"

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

// A pause is a step far longer than the rest.
type pause struct {
	step
	at      float64 // when it ended
	backlog int     // tokens that came right after, beyond the usual
	catchUp bool
	atEnd   bool // too little followed to tell
	unended bool // the client gave up during it
	opening bool // it lies in the wait for the first token, and only its backlog shows it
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

// findPauses splits the steps into the usual and the far longer.
func (r *rhythm) findPauses(e Evidence, steps []step) {
	gaps := make([]float64, len(steps))
	for i, s := range steps {
		gaps[i] = s.gap
	}
	if len(gaps) < 2 {
		return
	}
	stats.Sort(gaps)
	r.pace = stats.Quantile(gaps, .5)
	bar := max(min(r.pace*stallBar(gaps), cliff(gaps)), r.pace+stallExcess)
	if len(gaps) < spreadGaps {
		r.pace = stats.Quantile(gaps[:len(gaps)-1], .5)
		bar = min(bar, max(loneStall, loneStallFactor*gaps[len(gaps)-2]))
	}
	r.steps = make([]step, 0, len(steps))
	for _, s := range steps {
		if s.gap <= bar {
			r.steps = append(r.steps, s)
		} else if !r.blameObserver(e, s.arrival, s.gap, "a pause") {
			r.pauses = append(r.pauses, pause{step: s, at: e.Arrivals[s.arrival].At})
		}
	}
	perToken := timePerToken(r.steps)
	for i := range r.pauses {
		p := &r.pauses[i]
		p.weighBacklog(e.Arrivals, r.pace, perToken)
		p.atEnd = p.atEnd || !p.catchUp && (len(r.steps) == 0 || r.steps[len(r.steps)-1].arrival < p.arrival)
	}
	if e.Abandoned > bar {
		r.pauses = append(r.pauses, pause{step: step{gap: e.Abandoned}, at: e.End, unended: true})
	}
}

func everyStep(arrivals []Arrival) []step {
	steps := make([]step, len(arrivals)-1)
	for i, arrival := range arrivals[1:] {
		steps[i] = step{i + 1, arrival.At - arrivals[i].At, arrival.Tokens}
	}
	return steps
}

// stallBar is how many times the median a gap must be before chance no longer explains it.
func stallBar(sorted []float64) float64 {
	n := float64(len(sorted))
	if n < spreadGaps {
		return stallFactorCap
	}
	// The upper quartile and decile lie 0.674 and 1.282 deviations above the median. The quartile
	// is safe from stalls, so it limits what the decile may claim.
	above := func(p, deviations float64) float64 {
		return math.Log(stats.Quantile(sorted, p)/stats.Quantile(sorted, .5)) / deviations
	}
	below := -above(.25, 0.674)
	spread := min(above(.9, 1.282), 3*max(above(.75, 0.674), below)+0.1)
	spread = max(spread, below/2) * (1 + 3/math.Sqrt(n)) // few gaps often understate it
	deviations := math.Sqrt2 * math.Erfcinv(2/(stallOdds*n))
	return min(max(math.Exp(spread*deviations), stallFactor), stallFactorCap)
}

// cliff is the longest of the ordinary gaps, if those above it stand well apart. Otherwise it is infinite.
func cliff(sorted []float64) float64 {
	n := len(sorted)
	least := cliffPace * (1 + 3/math.Sqrt(float64(n))) * stats.Quantile(sorted, .5)
	for i := n * 3 / 4; n >= 2*spreadGaps && i < n-1; i++ {
		if sorted[i+1] >= max(cliffFactor*sorted[i], least) {
			return sorted[i]
		}
	}
	return math.Inf(1)
}

// findSlowTail takes pauses that go on to the end for what they are: the old pace never resumed.
func (r *rhythm) findSlowTail(steps []step) {
	for i, p := range r.pauses {
		tail := steps[sort.Search(len(steps), func(n int) bool { return steps[n].arrival >= p.arrival }):]
		if paused := len(r.pauses) - i; !p.catchUp && paused >= spreadGaps && float64(paused) >= slowTailShare*float64(len(tail)) {
			r.steps = r.steps[:sort.Search(len(r.steps), func(n int) bool { return r.steps[n].arrival >= p.arrival })]
			r.slow, r.pauses = tail, slices.DeleteFunc(r.pauses, func(later pause) bool { return later.arrival >= p.arrival })
			return
		}
	}
}

// findHeldOpening finds a backlog that comes with the first token, after a wait long enough to have made it.
func (r *rhythm) findHeldOpening(e Evidence, first clump) {
	if !e.FromRequest || len(r.steps) < spreadGaps || first.events < openingEvents {
		return
	}
	perStep := float64(e.WindowEvents-first.events) / float64(len(r.steps)+len(r.pauses)+len(r.slow))
	held := float64(first.events) / perStep * r.pace
	if float64(first.events) < openingFactor*perStep || held < stallExcess || first.start < backlogShare*held || r.blameObserver(e, 0, held, "the first events arriving together") {
		return
	}
	r.pauses = append(r.pauses, pause{step: step{gap: min(held, first.start)}, at: first.start, backlog: first.events, catchUp: true, opening: true})
}

func timePerToken(steps []step) float64 {
	total, tokens := 0.0, 0
	for _, s := range steps {
		total, tokens = total+s.gap, tokens+s.tokens
	}
	return total / float64(max(tokens, 1))
}

// weighBacklog tells a pause in delivery, after which the missing tokens come at once, from one in generation.
func (p *pause) weighBacklog(arrivals []Arrival, pace, perToken float64) {
	if perToken == 0 {
		perToken = pace
	}
	window := max(backlogWindow*p.gap, backlogGaps*pace)
	after := arrivals[p.arrival:]
	within := sort.Search(len(after), func(i int) bool { return after[i].At > p.at+window })
	tokens := 0
	for _, arrival := range after[:within] {
		tokens += arrival.Tokens
	}
	elapsed := after[within-1].At - p.at
	p.backlog = max(0, tokens-int(math.Round((elapsed+pace)/perToken)))
	p.catchUp = float64(p.backlog) >= backlogShare*(p.gap-pace)/perToken
	p.atEnd = !p.catchUp && within == len(after)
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
