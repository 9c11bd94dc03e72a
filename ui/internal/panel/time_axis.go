package panel

import (
	"math"
	"time"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/scale"
)

// A timeAxis maps a span of time onto columns. Both of its ends belong to it.
type timeAxis struct {
	from, to time.Duration
	columns  int
}

// newTimeAxis gives the axis at least a microsecond and a column, so that it never divides by zero.
func newTimeAxis(from, to time.Duration, columns int) timeAxis {
	return timeAxis{from: from, to: max(to, from+time.Microsecond), columns: max(columns, 1)}
}

// column is negative for a moment before the axis, and at least columns for one after it.
func (a timeAxis) column(at time.Duration) int {
	if at == a.to {
		return a.columns - 1
	}
	return int(math.Floor(float64(at-a.from) / float64(a.to-a.from) * float64(a.columns)))
}

// lastMoment is the last nanosecond that belongs to a column.
func (a timeAxis) lastMoment(column int) time.Duration {
	if column == a.columns-1 {
		return a.to
	}
	return a.from + time.Duration(math.Ceil(float64(a.to-a.from)*float64(column+1)/float64(a.columns))) - 1
}

// momentAt is the first nanosecond that belongs to a column.
func (a timeAxis) momentAt(column int) time.Duration {
	if column < 1 {
		return a.from
	}
	return a.lastMoment(min(column, a.columns)-1) + 1
}

// ticks lists round moments in milliseconds, at least minStep apart.
func (a timeAxis) ticks(minStep float64) (moments []float64) {
	const minColumnsApart = 12
	step := max(minStep, scale.RoundStep(units.Ms(a.to-a.from)*minColumnsApart/float64(a.columns)))
	for n := math.Ceil(units.Ms(a.from) / step); n*step <= units.Ms(a.to); n++ {
		moments = append(moments, n*step)
	}
	return moments
}

// drawTicks labels round moments wherever the strip is still blank. A stream with no times has its events a millisecond
// apart, so its labels are the numbers of events.
func (a timeAxis) drawTicks(line strip, timed bool) {
	minStep, label := 0.0, secondsLabel
	switch {
	case !timed:
		minStep, label = 1, func(ms float64) string { return "#" + format.Compact(ms) }
	case a.to < time.Second:
		label = func(ms float64) string { return format.Compact(ms) + " ms" }
	}
	for _, ms := range a.ticks(minStep) {
		line.tick(a.column(units.FromMs(ms)), label(ms))
	}
}

func secondsLabel(ms float64) string { return format.Compact(ms/1000) + " s" }
