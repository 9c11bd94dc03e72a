package export

import (
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/scale"
)

// waterfallWidth makes every position a percentage, so that the waterfall fits whatever room the table leaves.
const waterfallWidth = 100

// A waterfall sets streams on one clock, from which long idle times are cut out.
type waterfall struct {
	// HasOneClock is false if no stream says when it began. Each is then drawn from its own start.
	HasOneClock bool
	Ticks       []shape
	Folds       []float64

	clock scale.FoldedAxis
}

// A bar is a part of one stream in the waterfall.
type bar struct {
	X, Width   float64
	Class, Tip string
}

func newWaterfall(rows []probe.Row) (w waterfall) {
	const widestFold, labelWidth = 4, 18
	w.HasOneClock = slices.ContainsFunc(rows, func(row probe.Row) bool { return row.IsPlaced() })
	var periods []scale.Period
	for _, row := range rows {
		if w.draws(row) {
			periods = append(periods, scale.Period{From: w.startOf(row), To: w.startOf(row) + units.Ms(row.Duration)})
		}
	}
	if periods == nil {
		return w
	}
	w.clock = scale.NewFoldedAxis(periods, waterfallWidth, widestFold)
	for _, part := range w.clock.Parts[1:] {
		if w.clock.FoldWidth == widestFold { // The marks of many folds would hide the streams.
			w.Folds = append(w.Folds, part.Position-widestFold/2)
		}
	}
	freeFrom := 0.0
	for _, tick := range w.clock.Ticks(labelWidth) {
		if x := w.clock.Position(tick.At); x >= freeFrom && x+labelWidth <= waterfallWidth {
			w.Ticks = append(w.Ticks, shape{X: x, Text: format.TickLabel(tick.At, tick.IsRound)})
			freeFrom = x + labelWidth
		}
	}
	return w
}

func (w *waterfall) draws(row probe.Row) bool { return row.IsPlaced() || row.Timed && !w.HasOneClock }

func (w *waterfall) startOf(row probe.Row) float64 {
	if !w.HasOneClock {
		return 0
	}
	return row.Start.Value
}

// IsFolded reports whether any idle time has been cut out.
func (w waterfall) IsFolded() bool { return len(w.clock.Parts) > 1 }

// barsOf gives a stream's wait, each kind of its output and, over those, its stalls.
func (w *waterfall) barsOf(row probe.Row) (bars []bar) {
	if !w.draws(row) {
		return nil
	}
	add := func(class string, from, to float64) {
		const leastWidth = 0.4
		x := w.clock.Position(w.startOf(row) + from)
		width := max(w.clock.Position(w.startOf(row)+to)-x, leastWidth)
		x = min(x, waterfallWidth-width)
		bars = append(bars, bar{x, width, class, class + " " + units.Time(to-from)})
	}
	if row.BeforeOutput() > 0 {
		add("waiting", 0, units.Ms(row.BeforeOutput()))
	}
	for i, stretch := range row.Stretches {
		end := row.Duration
		if i+1 < len(row.Stretches) {
			end = row.Stretches[i+1].Start
		}
		add(stretch.Kind, units.Ms(stretch.Start), units.Ms(end))
	}
	for _, stall := range row.Stalls {
		add("stall", stall.At-stall.Length, stall.At)
	}
	return bars
}
