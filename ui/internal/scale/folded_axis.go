package scale

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A Period is a time on a collection's clock, in milliseconds.
type Period struct{ From, To float64 }

// A FoldedAxis maps a collection's clock onto a width, and leaves out the long stretches in which nothing is drawn.
type FoldedAxis struct {
	Parts     []AxisPart // with a fold between each and the next
	FoldWidth float64
	perMs     float64 // the width of a millisecond within a part
}

// An AxisPart is a period that is drawn to scale, from a position on.
type AxisPart struct {
	Period
	Position float64
}

// NewFoldedAxis covers the periods, which may overlap and be in any order. There must be at least one.
// Folds are narrower than widestFold if there are many.
func NewFoldedAxis(periods []Period, width, widestFold float64) (a FoldedAxis) {
	const shareForFolds = 0.25
	busy := joinPeriods(periods, math.SmallestNonzeroFloat64)
	parts, length := joinPeriods(busy, shortestToFold(busy)), 0.0
	for _, part := range parts {
		length += part.To - part.From
	}
	folds := float64(len(parts) - 1)
	if folds > 0 {
		a.FoldWidth = min(widestFold, shareForFolds*width/folds)
	}
	a.perMs = (width - folds*a.FoldWidth) / max(length, 1)
	position := 0.0
	for _, part := range parts {
		a.Parts = append(a.Parts, AxisPart{part, position})
		position += (part.To-part.From)*a.perMs + a.FoldWidth
	}
	return a
}

// joinPeriods makes one of any two that are less than a time apart, and puts the earliest first.
func joinPeriods(periods []Period, apart float64) (joined []Period) {
	byStart := func(a, b Period) int { return cmp.Compare(a.From, b.From) }
	for _, next := range slices.SortedFunc(slices.Values(periods), byStart) {
		if last := len(joined) - 1; last >= 0 && next.From-joined[last].To < apart {
			joined[last].To = max(joined[last].To, next.To)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// shortestToFold keeps the shorter idle stretches to scale, since the time between calls is worth seeing, for as long
// as the busy periods keep a quarter of the axis.
func shortestToFold(busy []Period) float64 {
	const idlePerBusy = 3
	var idle []float64
	allowed := 0.0
	for i, p := range busy {
		if allowed += idlePerBusy * (p.To - p.From); i > 0 {
			idle = append(idle, p.From-busy[i-1].To)
		}
	}
	slices.Sort(idle)
	for _, length := range idle {
		if allowed -= length; allowed < 0 {
			return length
		}
	}
	return math.Inf(1)
}

// partAt is the last part that begins by a moment, or else the first.
func (a FoldedAxis) partAt(ms float64) AxisPart {
	return a.Parts[max(0, sort.Search(len(a.Parts), func(i int) bool { return a.Parts[i].From > ms })-1)]
}

// Has reports whether a moment is drawn to scale.
func (a FoldedAxis) Has(ms float64) bool {
	const roundingError = 1e-3
	part := a.partAt(ms)
	return part.From <= ms && ms <= part.To+roundingError
}

// Position is how far from the left a moment is drawn. One inside a fold is at the fold's start.
func (a FoldedAxis) Position(ms float64) float64 {
	part := a.partAt(ms)
	return part.Position + (max(part.From, min(ms, part.To))-part.From)*a.perMs
}

// A Tick is a moment to label.
type Tick struct {
	At      float64
	IsRound bool
}

// Ticks lists the round moments that are at least a width apart within each part, and the start of a part with none.
func (a FoldedAxis) Ticks(leastApart float64) (ticks []Tick) {
	step := roundTimeStep(leastApart / a.perMs)
	for _, part := range a.Parts {
		first := math.Ceil(part.From/step) * step
		if first > part.To {
			ticks = append(ticks, Tick{At: part.From})
		}
		for n := 0.0; n*step <= part.To-first; n++ {
			ticks = append(ticks, Tick{first + n*step, true})
		}
	}
	return ticks
}

// roundTimeStep is RoundStep for milliseconds on an axis that may be read in minutes and hours.
func roundTimeStep(size float64) float64 {
	const second, minute, hour = 1000, 60_000, 3_600_000
	for _, unit := range []float64{second, minute} {
		for _, count := range []float64{1, 2, 5, 10, 15, 30} {
			if size > second && count*unit >= size {
				return count * unit
			}
		}
	}
	if size > second {
		return hour * max(1, RoundStep(size/hour))
	}
	return RoundStep(size)
}
