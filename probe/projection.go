package probe

import "math"

// A Projection is a reply reduced to its wait and its pace, both in milliseconds,
// so that one can ask what a longer or shorter one would measure.
type Projection struct{ Wait, TPOT float64 }

// Projection is false if the report lacks the wait or the pace.
func (r *Report) Projection() (Projection, bool) {
	return Projection{r.Window.Start, r.Metrics.TPOT.Value}, r.Metrics.TTFT.Known && r.Metrics.TPOT.Known
}

// E2E is when a reply of this many tokens would end.
func (p Projection) E2E(tokens float64) float64 { return p.Wait + (tokens-1)*p.TPOT }

// DecodeRate does not depend on the reply's length or the wait.
func (p Projection) DecodeRate() float64 { return 1000 / p.TPOT }

// E2ERate nears the decode rate as the reply grows.
func (p Projection) E2ERate(tokens float64) float64 { return tokens * 1000 / p.E2E(tokens) }

// Crossover is the reply length at which the one with the later first token catches up.
func (p Projection) Crossover(other Projection) Figure {
	later, earlier := p, other
	if later.Wait < earlier.Wait {
		later, earlier = earlier, later
	}
	const negligible = 1e-9
	switch {
	case math.Abs(later.Wait-earlier.Wait) < negligible:
		return Unknown("both start at the same time")
	case later.TPOT > earlier.TPOT-negligible:
		return Unknown("the later starter is no faster, so it never catches up")
	}
	return Known(1 + (later.Wait-earlier.Wait)/(earlier.TPOT-later.TPOT))
}
