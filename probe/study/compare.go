package study

import (
	"cmp"
	"math"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

const (
	// sameShare is the share of the larger median up to which two sides count as the same, however steady they are.
	// A user would not notice so small a difference.
	sameShare = 0.05
	// sameE2EShare is the share of A's E2E within which two sides took the same time to generate. It is wider than
	// sameShare because it is used when one side's delivery is at fault, which delays the end a little too.
	sameE2EShare = 0.1
	// sameLengthShare is the share of the longer reply's tokens within which two replies' E2E can be compared.
	sameLengthShare = 0.2
	// minStreamsForSpread is how many streams each side needs before one is called better. Fewer show no spread.
	minStreamsForSpread = 3
	// minStreamsForQuartiles is how many streams a side needs for its spread to be the interquartile range and not the
	// whole range. The whole range keeps growing with more streams, and would hide real differences.
	minStreamsForQuartiles = 8
)

// The sides, as indexes into a pair.
const (
	sideA = iota
	sideB
)

// A Comparison sets the figures of two sides against each other.
type Comparison struct {
	Schema int `json:"schema"`
	// A and B are the reports of each side's stream with the median E2E.
	A *probe.Report `json:"a"`
	B *probe.Report `json:"b"`
	// Runs is the number of streams that were compared on each side.
	Runs [2]int `json:"runs"`
	// Crossover is the length of reply at which the side that starts later catches up.
	Crossover   probe.Figure `json:"crossover_tokens"`
	Differences []Difference `json:"differences"`
	// Statements are the conclusions, and Warnings the reasons why the comparison may be unfair, both as sentences.
	Statements []string `json:"statements"`
	Warnings   []string `json:"warnings"`

	// Projections are made of each side's medians. They are valid only if Projected is true.
	Projections [2]probe.Projection `json:"-"`
	Projected   bool                `json:"-"`

	// Alignment puts the streams of A and B on one clock.
	Alignment Alignment `json:"-"`

	held [2]bool // some stream of the side was kept back, and then came faster than it was generated
}

// A Difference is one figure on both sides.
type Difference struct {
	Name   string             `json:"name"` // the figure's field in a JSON report
	Label  string             `json:"-"`
	A      probe.Distribution `json:"a"`
	B      probe.Distribution `json:"b"`
	Change probe.Figure       `json:"b_minus_a"` // between the medians
	// Better is "a" or "b" if several streams put the difference beyond the noise, and otherwise empty.
	Better string `json:"better"`

	significant bool // the change is larger than both sameShare and the two sides' spreads together
}

// A direction is the sign of a change for the better.
type direction float64

const (
	lowerIsBetter   direction = -1
	neitherIsBetter direction = 0
	higherIsBetter  direction = 1
)

// A comparedFigure describes one row of a comparison.
type comparedFigure struct {
	name, label       string
	better            direction
	improvedByHolding bool // a hop that holds output back and then sends it quickly makes the figure look better
	read              func(*probe.Report) probe.Figure
}

// The indexes of comparedFigures, and so of Comparison.Differences.
const (
	ttftRow = iota
	e2eRow
	tpotRow
	decodeRateRow
	e2eRateRow
	longestGapRow
	smoothingDelayRow
	tokensRow
)

var comparedFigures = [...]comparedFigure{
	ttftRow: {
		name: "ttft_ms", label: "TTFT", better: lowerIsBetter,
		read: func(r *probe.Report) probe.Figure { return r.Metrics.TTFT },
	},
	e2eRow: {
		name: "e2e_ms", label: "E2E", better: lowerIsBetter,
		read: func(r *probe.Report) probe.Figure { return r.Metrics.E2E },
	},
	tpotRow: {
		name: "tpot_ms", label: "TPOT", better: lowerIsBetter, improvedByHolding: true,
		read: func(r *probe.Report) probe.Figure { return r.Metrics.TPOT },
	},
	decodeRateRow: {
		name: "decode_tps", label: "Decode rate", better: higherIsBetter, improvedByHolding: true,
		read: func(r *probe.Report) probe.Figure { return r.Metrics.DecodeRate },
	},
	e2eRateRow: {
		name: "e2e_tps", label: "End-to-end rate", better: higherIsBetter,
		read: func(r *probe.Report) probe.Figure { return r.Metrics.E2ERate },
	},
	longestGapRow: {
		name: "longest_gap_ms", label: "Longest gap", better: lowerIsBetter, improvedByHolding: true,
		read: func(r *probe.Report) probe.Figure { return r.Gaps.Largest() },
	},
	smoothingDelayRow: {
		name: "smoothing_delay_ms", label: "Smoothing delay", better: lowerIsBetter, improvedByHolding: true,
		read: func(r *probe.Report) probe.Figure { return r.Metrics.SmoothingDelay },
	},
	tokensRow: {
		name: "output_tokens", label: "Output tokens", better: neitherIsBetter,
		read: func(r *probe.Report) probe.Figure { return r.TrustedOutput() },
	},
}

// Compare sets the streams of side A against those of side B. It needs at least one report on each side.
// Streams that did not complete are left out, unless the side has no others.
func Compare(a, b []*probe.Report) Comparison {
	given := [2]int{len(a), len(b)}
	a, b = preferComplete(a), preferComplete(b)
	c := Comparison{Schema: probe.Schema, A: medianByE2E(a), B: medianByE2E(b), Runs: [2]int{len(a), len(b)}}
	c.held = [2]bool{slices.ContainsFunc(a, wasHeld), slices.ContainsFunc(b, wasHeld)}
	for _, figure := range comparedFigures {
		c.Differences = append(c.Differences, figure.compare(a, b, c.held))
	}
	projectionA, knownA := medianProjection(a)
	projectionB, knownB := medianProjection(b)
	c.Projections, c.Projected = [2]probe.Projection{projectionA, projectionB}, knownA && knownB
	c.Crossover, c.Alignment = c.crossover(), align(c.A, c.B)
	c.Statements, c.Warnings = c.statements(), c.warnings(given)
	return c
}

func preferComplete(reports []*probe.Report) []*probe.Report {
	if complete := slices.DeleteFunc(slices.Clone(reports), isIncomplete); len(complete) > 0 {
		return complete
	}
	return reports
}

// medianByE2E returns the quicker of the middle two if the number of reports is even.
func medianByE2E(reports []*probe.Report) *probe.Report {
	byE2E := func(a, b *probe.Report) int { return cmp.Compare(a.Metrics.E2E.Value, b.Metrics.E2E.Value) }
	return slices.SortedFunc(slices.Values(reports), byE2E)[(len(reports)-1)/2]
}

// distribution summarises one figure over the reports in which it is known.
func distribution(reports []*probe.Report, read func(*probe.Report) probe.Figure) probe.Distribution {
	figures := make([]probe.Figure, len(reports))
	for i, report := range reports {
		figures[i] = read(report)
	}
	return probe.SummariseFigures(figures)
}

// compare gives the figure's row. A side whose output was held cannot win a figure that holding improves.
func (f comparedFigure) compare(a, b []*probe.Report, held [2]bool) Difference {
	d := Difference{Name: f.name, Label: f.label, A: distribution(a, f.read), B: distribution(b, f.read)}
	if d.A.N == 0 || d.B.N == 0 {
		d.Change = probe.Unknown("one side's figure is unknown")
		return d
	}
	d.Change = probe.Figure{Value: d.B.P50 - d.A.P50, Known: true, Estimated: d.A.Estimated || d.B.Estimated}
	winner := d.betterSide(f.better)
	if f.improvedByHolding && held[winner] {
		return d
	}
	d.significant = d.size() > max(sameShare*d.largerMedian(), d.noise())
	if d.significant && f.better != neitherIsBetter && min(d.A.N, d.B.N) >= minStreamsForSpread {
		d.Better = [2]string{"a", "b"}[winner]
	}
	return d
}

// size is the distance between the two medians.
func (d Difference) size() float64 { return math.Abs(d.Change.Value) }

func (d Difference) largerMedian() float64 { return max(d.A.P50, d.B.P50) }

// noise is the largest difference that the variation between streams could explain.
func (d Difference) noise() float64 { return spread(d.A) + spread(d.B) }

func spread(d probe.Distribution) float64 {
	if d.N >= minStreamsForQuartiles {
		return d.P75 - d.P25
	}
	return d.Max - d.Min
}

// betterSide returns the side with the better median, which is sideA in a tie.
func (d Difference) betterSide(better direction) int {
	if d.Change.Value*float64(better) > 0 {
		return sideB
	}
	return sideA
}

// medianProjection is made of a side's median wait and median TPOT. It is unknown if no stream has both.
func medianProjection(reports []*probe.Report) (projection probe.Projection, known bool) {
	wait := distribution(reports, func(r *probe.Report) probe.Figure {
		own, ok := r.Projection()
		return probe.Figure{Value: own.Wait, Known: ok}
	})
	tpot := distribution(reports, comparedFigures[tpotRow].read)
	return probe.Projection{Wait: wait.P50, TPOT: tpot.P50}, wait.N > 0
}

// crossover needs the differences and the projections to have been set.
func (c *Comparison) crossover() probe.Figure {
	if !c.Projected {
		return probe.Unknown("one side has no TTFT or no TPOT")
	}
	crossover := c.Projections[sideA].Crossover(c.Projections[sideB])
	if !crossover.Known {
		return crossover
	}
	ttft, tpot := c.Differences[ttftRow], c.Differences[tpotRow]
	switch {
	case c.held[tpot.betterSide(lowerIsBetter)]:
		return probe.Unknown("the quicker side's output was held, so its pace is only that of delivery")
	case c.pausesSetAPace():
		return probe.Unknown("one side's pace includes pauses, which do not grow with the length of a reply")
	case deliveryFault(c.A) != "" || deliveryFault(c.B) != "":
		crossover.Caveat = "one side's delivery is uneven, so its pace may not hold for a longer reply"
	case !ttft.significant || !tpot.significant:
		crossover.Caveat = "it rests on a difference that is inside the noise"
	}
	return crossover
}

// wasHeld reports whether output was kept back and then sent quickly, which makes its pace look better.
func wasHeld(r *probe.Report) bool {
	showsHolding := func(f probe.Finding) bool {
		return f.ID == diagnose.Buffered || f.ID == diagnose.Bursty || f.ID == diagnose.FallingBehind || f.CatchUp
	}
	return r.Metrics.DecodeRate.Value > units.FastestStream || slices.ContainsFunc(r.Findings, showsHolding)
}

// pausedTime is how long the output stopped inside the decode window and did not catch up, in milliseconds.
// That is the stalls in generation, and the waits for a server's tool or for hidden reasoning.
func pausedTime(r *probe.Report) (total float64) {
	for _, finding := range r.Findings {
		for _, pause := range finding.Pauses {
			middle := pause.At - pause.Length/2
			if !pause.CatchUp && middle > r.Window.Start && middle < r.Window.Start+r.Window.Span.Value {
				total += pause.Length
			}
		}
	}
	return total
}

// pausesSetAPace reports whether, on either side, pauses are a share of the time per token that a user would notice.
func (c *Comparison) pausesSetAPace() bool {
	return pausedTime(c.A) > sameShare*c.A.Window.Span.Value || pausedTime(c.B) > sameShare*c.B.Window.Span.Value
}

// lengthsDiffer reports whether the sides' replies are too different in length for their E2E to be compared.
func (c *Comparison) lengthsDiffer() bool {
	tokens := c.Differences[tokensRow]
	return tokens.size() > sameLengthShare*tokens.largerMedian()
}

// hasComparableEnds reports whether both sides finished a reply of about the same length. A side that broke off or
// said less would otherwise seem the quicker.
func (c *Comparison) hasComparableEnds() bool {
	return unfinishedEndings[c.A.Ending.Kind] == "" && unfinishedEndings[c.B.Ending.Kind] == "" && !c.lengthsDiffer()
}

// hasSameGenerationTime reports whether the sides took about as long over replies of about the same length.
func (c *Comparison) hasSameGenerationTime() bool {
	e2e := c.Differences[e2eRow]
	return e2e.Change.Known && c.hasComparableEnds() && e2e.size() <= max(sameE2EShare*e2e.A.P50, e2e.noise())
}
