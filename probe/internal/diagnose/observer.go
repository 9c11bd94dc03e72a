package diagnose

import (
	"fmt"

	"tokbeat/probe/units"
)

// An observerBlame is what tokbeat's own lateness could explain, and so is not held against the stream.
type observerBlame struct {
	what    string
	moments []float64
	worst   float64
}

// couldHaveMerged reports whether the observer's lateness can have bent an arrival's time.
// The kernel stamps a lone event rightly however late it is read.
func couldHaveMerged(clock Clock, arrival Arrival) bool { return !clock.Kernel || arrival.Events > 1 }

func (b *observerBlame) add(arrival Arrival, what string) {
	b.what, b.moments, b.worst = what, append(b.moments, arrival.At), max(b.worst, arrival.Lag)
}

// explains takes the blame for the gap before an arrival, if the observer was away for enough of it.
func (b *observerBlame) explains(e *Evidence, index int, gap float64, what string) bool {
	arrival := e.Arrivals[index]
	if gap == 0 || arrival.Lag < lagShare*gap || !couldHaveMerged(e.Clock, arrival) {
		return false
	}
	b.add(arrival, what)
	return true
}

func (b *observerBlame) explainsMost(e *Evidence, steps []step, what string) bool {
	var trial observerBlame
	for _, s := range steps {
		trial.explains(e, s.arrival, s.gap, what)
	}
	if 2*len(trial.moments) <= len(steps) {
		return false
	}
	*b = trial
	return true
}

func observerLag(in *ruleInput) []Finding {
	blame := in.observer
	if blame.what == "" {
		for _, arrival := range in.Arrivals {
			if arrival.Lag > max(maxOrdinaryLag, in.pace) && couldHaveMerged(in.Clock, arrival) {
				blame.add(arrival, "the uneven gaps")
			}
		}
		if float64(len(blame.moments)) < max(minLateArrivals, lateArrivalShare*float64(len(in.Arrivals))) {
			return nil
		}
	}
	return []Finding{{
		Summary: fmt.Sprintf("tokbeat itself read up to %s late: do not trust these gaps.", units.Time(blame.worst)),
		Evidence: fmt.Sprintf("tokbeat was up to %s late for %s, which could explain %s.",
			units.Time(blame.worst), units.Count(len(blame.moments), "arrival"), blame.what),
		Advice:  "This machine was busy, or tokbeat was suspended. Measure again with less running before blaming the server.",
		Moments: blame.moments,
	}}
}
