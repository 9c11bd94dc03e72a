package panel

import (
	"cmp"
	"slices"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/sparkline"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// offScaleGlyph tops a bar that is taller than the chart.
const offScaleGlyph = '↑'

// longestGaps has the longest gap that ended in each column, in milliseconds, and the silence that is still
// growing or that the stream broke off in.
func (s Scene) longestGaps(axis timeAxis, columns []timeColumn) []float64 {
	gaps := slices.Repeat([]float64{index.NoGap}, axis.columns)
	for at, column := range columns {
		gaps[at] = float64(column.LongestGap)
	}
	until := s.shownUntil()
	last, hasOutput := s.LastOutputBy(until)
	isOpen := hasOutput && s.Report.Timed() && (s.expectsOutput() || s.showsBreak())
	if column := axis.column(until); isOpen && column >= 0 && column < axis.columns {
		gaps[column] = max(gaps[column], units.Ms(until-last))
	}
	return gaps
}

// A gapChart has a bar for each column's longest gap. A gap over its top leaves the chart, and has its length written
// beside it.
type gapChart struct {
	gaps   []float64 // as from longestGaps
	top    float64   // in milliseconds
	sizeOf func(ms float64) probe.GapSize
}

// draw copies the cells of a sparkline, which has only one colour, to colour each bar by its size.
func (c gapChart) draw(columns []timeColumn, rows int) []track {
	const minTop = 1e-3 // milliseconds; keeps a stream whose gaps are all zero from dividing by zero
	if rows < 1 {
		return nil
	}
	gaps, top := c.gaps, max(c.top, minTop)
	lowestBar := top / float64(8*rows) // an eighth of a cell

	chart := sparkline.New(len(gaps), rows, sparkline.WithNoAutoMaxValue(), sparkline.WithMaxValue(top))
	for _, gap := range gaps {
		if gap != index.NoGap {
			gap = min(max(gap, lowestBar), top) // a short gap must differ from none
		}
		chart.Push(gap)
	}
	chart.DrawColumnsOnly()

	bars := newStrips(len(gaps), rows)
	for at, column := range columns {
		ink := dimmedUnless(column.isPlayed, gapInk(c.sizeOf(gaps[at]), theme.Good))
		for row := range bars {
			if glyph := chart.Canvas.Cell(canvas.Point{X: at, Y: row}).Rune; glyph != 0 {
				bars[row].set(at, glyph, ink)
			}
		}
	}
	c.labelOffScale(bars[0], top)

	names := layout.Fill([]string{"gaps"}, rows)
	if slices.Max(gaps) > 0 && rows > 1 {
		names[1] = gapScaleLabel(top)
	}
	tracks := make([]track, rows)
	for row := range tracks {
		tracks[row] = track{theme.Faint, names[row], bars[row]}
	}
	return tracks
}

func gapScaleLabel(top float64) string { return "0–" + units.Time(top) }

// labelOffScale marks the bars that pass the top, and gives their lengths in the room that there is, the longest first.
// They are never dimmed, since they are what one opens an incident to see.
func (c gapChart) labelOffScale(topRow strip, top float64) {
	var columns []int
	gaps := c.gaps
	inkOf := func(column int) theme.Ink { return gapInk(c.sizeOf(gaps[column]), theme.Warn) }
	for column, gap := range gaps {
		if gap > top {
			topRow.set(column, offScaleGlyph, inkOf(column))
			columns = append(columns, column)
		}
	}
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(gaps[b], gaps[a]) })
	for rank, column := range columns {
		length := units.Time(gaps[column])
		start := column - layout.Width(length)
		// In a chart of one row the label covers short bars, which is worth it only for the few longest gaps.
		const labelsOverBars = 3
		mayCover := rank < labelsOverBars && start >= 0 && !slices.Contains(topRow.glyphs[start:column], offScaleGlyph)
		if mayCover || topRow.isBlank(start-1, column) {
			topRow.write(start, length, inkOf(column))
		}
	}
}
