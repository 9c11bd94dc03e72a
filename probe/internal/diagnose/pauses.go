package diagnose

import (
	"math"
	"slices"
	"sort"

	"tokbeat/probe/internal/stats"
)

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
		tail := steps[stepsBefore(steps, p.arrival):]
		if paused := len(r.pauses) - i; !p.catchUp && paused >= spreadGaps && float64(paused) >= slowTailShare*float64(len(tail)) {
			r.steps = r.steps[:stepsBefore(r.steps, p.arrival)]
			r.slow, r.pauses = tail, slices.DeleteFunc(r.pauses, func(later pause) bool { return later.arrival >= p.arrival })
			return
		}
	}
}

func stepsBefore(steps []step, arrival int) int {
	return sort.Search(len(steps), func(n int) bool { return steps[n].arrival >= arrival })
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
