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

// WhatIf multiplies the length of the reply's decode window and the wait before it by two factors. Tokens outside the
// window, such as hidden reasoning, stay as they were. An estimate stays one, and a caveat still holds.
// It returns false if the report has no Projection.
func (r *Report) WhatIf(lengthFactor, waitFactor float64) (WhatIf, bool) {
	const minTokens = 2 // A shorter reply has no decode rate.
	p, ok := r.Projection()
	if !ok {
		return WhatIf{}, false
	}
	p.Wait *= waitFactor
	tokens := max(minTokens, math.Round(r.Window.Tokens.Value*lengthFactor))
	outside := max(0, r.Window.Total.Value-r.Window.Tokens.Value)
	count := func(value float64) Figure { return Figure{Value: value, Known: true, Source: "what-if"} }
	window := Window{
		Hidden: r.Window.Hidden, Tokens: count(tokens), Total: count(tokens + outside),
		Start: p.Wait, Span: Known(p.E2E(tokens) - p.Wait),
	}
	m := Metrics{
		TTFT: r.Metrics.TTFT.mapValue(func(ms float64) float64 { return ms * waitFactor }),
		E2E:  Known(p.E2E(tokens)), TPOT: r.Metrics.TPOT, DecodeRate: r.Metrics.TPOT,
	}
	m.DecodeRate.Value, m.E2ERate = p.DecodeRate(), tokensPerSecond(window.Total, m.E2E)
	m.E2ERate.Estimated = m.TPOT.Estimated || r.Metrics.E2ERate.Estimated
	return WhatIf{Metrics: m, Window: window, E2EPercent: 100 * m.E2ERate.Value / p.DecodeRate()}, true
}

// TotalRate is a server's output in tokens a second if so many users were each sent this very reply at the same time:
// all their tokens, over the time from the requests to the last token.
func (r *Report) TotalRate(users int) Figure {
	return r.Metrics.E2ERate.mapValue(func(rate float64) float64 { return rate * float64(users) })
}
