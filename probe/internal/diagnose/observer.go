package diagnose

import (
	"fmt"

	"tokbeat/probe/units"
)

// observerDelays are the arrivals whose times tokbeat's own lag could explain. They are not held against the stream.
type observerDelays struct {
	effect     string    // what the lag could explain, in words that end a sentence
	moments    []float64 // the times of the arrivals
	longestLag float64
}

// mayBeMistimed reports whether the observer's lag can have changed an arrival's time.
// The kernel gives a lone event the right time, however late it is read.
func mayBeMistimed(clock Clock, arrival Arrival) bool { return !clock.Kernel || arrival.Events > 1 }

func (d *observerDelays) add(arrival Arrival, effect string) {
	d.effect = effect
	d.moments = append(d.moments, arrival.At)
	d.longestLag = max(d.longestLag, arrival.Lag)
}

// LagExplains reports whether the observer's lag covers enough of a gap for it not to be held against the stream.
func LagExplains(lag, gap float64) bool { return lag >= lagShare*gap }

// explain reports whether the observer's lag covers enough of the gap before an arrival, and adds the arrival if so.
func (d *observerDelays) explain(e *Evidence, index int, gap float64, effect string) bool {
	arrival := e.Arrivals[index]
	if gap == 0 || !LagExplains(arrival.Lag, gap) || !mayBeMistimed(e.Clock, arrival) {
		return false
	}
	d.add(arrival, effect)
	return true
}

// explainMost reports whether the observer's lag explains over half of the intervals' gaps.
// If so, those replace the arrivals that were added before.
func (d *observerDelays) explainMost(e *Evidence, intervals []interval, effect string) bool {
	var explained observerDelays
	for _, v := range intervals {
		explained.explain(e, v.arrival, v.gap, effect)
	}
	if 2*len(explained.moments) <= len(intervals) {
		return false
	}
	*d = explained
	return true
}

// observerLag reports lag that explains a hold, a pause or clumps. Without any, it reports many late arrivals.
func observerLag(in *ruleInput) []Finding {
	delays := in.delays
	if len(delays.moments) == 0 {
		for _, arrival := range in.Arrivals {
			if arrival.Lag > max(maxOrdinaryLag, in.usualGap) && mayBeMistimed(in.Clock, arrival) {
				delays.add(arrival, "the uneven gaps")
			}
		}
		if float64(len(delays.moments)) < max(minLateArrivals, lateArrivalShare*float64(len(in.Arrivals))) {
			return nil
		}
	}
	lag, arrivals := units.Time(delays.longestLag), units.Count(len(delays.moments), "arrival")
	return []Finding{{
		Summary: fmt.Sprintf("tokbeat itself read up to %s late: do not trust these gaps.", lag),
		Evidence: fmt.Sprintf("tokbeat was up to %s late for %s, which could explain %s.",
			lag, arrivals, delays.effect),
		Advice: "This machine was busy, or tokbeat was suspended. " +
			"Measure again with less running before blaming the server.",
		Moments: delays.moments,
	}}
}
