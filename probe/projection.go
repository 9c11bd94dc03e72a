package probe

import "math"

// A Projection is a reply reduced to two numbers in milliseconds: the wait for its first token, and the time that each
// further token takes. It gives the figures that a longer or a shorter reply would have.
type Projection struct{ Wait, TPOT float64 }

// Projection returns the report's projection, and false if its TTFT or its TPOT is unknown.
func (r *Report) Projection() (Projection, bool) {
	return Projection{Wait: r.Window.Start, TPOT: r.Metrics.TPOT.Value}, r.Metrics.TTFT.Known && r.Metrics.TPOT.Known
}

// E2E is when a reply of this many tokens would end, in milliseconds.
func (p Projection) E2E(tokens float64) float64 { return p.Wait + (tokens-1)*p.TPOT }

// DecodeRate is in tokens a second. It does not depend on the reply's length or the wait.
func (p Projection) DecodeRate() float64 { return 1000 / p.TPOT }

// E2ERate is in tokens a second. It nears the decode rate as the reply grows.
func (p Projection) E2ERate(tokens float64) float64 { return tokens * 1000 / p.E2E(tokens) }

// Crossover is the length in tokens at which the reply with the later first token catches up with the other.
func (p Projection) Crossover(other Projection) Figure {
	later, earlier := p, other
	if later.Wait < earlier.Wait {
		later, earlier = earlier, later
	}
	const negligible = 1e-9 // milliseconds; a smaller difference is rounding noise
	switch {
	case math.Abs(later.Wait-earlier.Wait) < negligible:
		return Unknown("both start at the same time")
	case later.TPOT > earlier.TPOT-negligible:
		return Unknown("the later starter is no faster, so it never catches up")
	}
	return Known(1 + (later.Wait-earlier.Wait)/(earlier.TPOT-later.TPOT))
}

// A WhatIf holds the figures that a reply would have had at the same TPOT, but with another length or wait.
type WhatIf struct {
	Metrics Metrics // only TTFT, E2E, TPOT and the two rates are known
	Window  Window

	// E2EPercent is the end-to-end rate as a percentage of the decode rate.
	E2EPercent float64
}

// WhatIf multiplies the reply's length and its wait by two factors. It returns false if the report has no Projection.
func (r *Report) WhatIf(lengthFactor, waitFactor float64) (WhatIf, bool) {
	const minTokens = 2 // A shorter reply has no decode rate.
	p, ok := r.Projection()
	if !ok {
		return WhatIf{}, false
	}
	p.Wait *= waitFactor
	tokens := max(minTokens, math.Round(r.Window.Tokens.Value*lengthFactor))
	count := Figure{Value: tokens, Known: true, Source: "what-if"}
	return WhatIf{
		Metrics: Metrics{
			TTFT:       Known(p.Wait),
			E2E:        Known(p.E2E(tokens)),
			TPOT:       Known(p.TPOT),
			DecodeRate: Known(p.DecodeRate()),
			E2ERate:    Known(p.E2ERate(tokens)),
		},
		Window:     Window{Tokens: count, Total: count, Start: p.Wait, Span: Known(p.E2E(tokens) - p.Wait)},
		E2EPercent: 100 * p.E2ERate(tokens) / p.DecodeRate(),
	}, true
}
