package panel

import (
	"cmp"
	"slices"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/sparkline"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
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

// gapChart draws a bar for each column's longest gap. Its scale fits the usual gaps, so a stall leaves the chart and
// has its length written beside it. A sparkline has one colour, so its cells are copied to colour each bar by its size.
func (s Scene) gapChart(axis timeAxis, columns []timeColumn, rows int) []string {
	const minTop = 1e-3 // milliseconds; keeps a stream whose gaps are all zero from dividing by zero
	if rows < 1 {
		return nil
	}
	gaps := s.longestGaps(axis, columns)
	top := max(scale.GapChartTop(gaps, s.Judged().Gaps), minTop)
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
		ink := dimmedUnless(column.isPlayed, gapInk(s.Report.GapSize(gaps[at]), theme.Good))
		for row := range bars {
			if glyph := chart.Canvas.Cell(canvas.Point{X: at, Y: row}).Rune; glyph != 0 {
				bars[row].set(at, glyph, ink)
			}
		}
	}
	s.labelOffScale(bars[0], gaps, top)

	names := layout.Fill([]string{"gaps"}, rows)
	if slices.Max(gaps) > 0 && rows > 1 {
		names[1] = "0–" + units.Time(top)
	}
	lines := make([]string, rows)
	for row := range lines {
		lines[row] = track(theme.Faint, names[row], bars[row])
	}
	return lines
}

// labelOffScale marks the bars that pass the top, and gives their lengths in the room that there is, the longest first.
// They are never dimmed, since they are what one opens an incident to see.
func (s Scene) labelOffScale(topRow strip, gaps []float64, top float64) {
	var columns []int
	inkOf := func(column int) theme.Ink { return gapInk(s.Report.GapSize(gaps[column]), theme.Warn) }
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
