package panel

import (
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/theme"
)

// A point is in the units of a chart's axes.
type point = plot.Point

// A curve is straight lines through its points. Dashes and labels tell curves apart without colour.
type curve struct {
	points []point
	ink    theme.Ink
	dashed bool
	bold   bool // it is drawn in blocks and not in dots, to be seen from afar
}

// A marker is a glyph on a point of a chart, or a text beside the point, or both.
type marker struct {
	at       point
	glyph    rune
	text     string
	ink      theme.Ink
	textLeft bool // the text goes to the left of the point
}

// A chart is curves and markers over two axes that start at zero.
//
// ntcharts draws the curves, but the axes are not those of its linechart. That puts a label every so many cells, which
// gives values such as 295 ms and 591 ms, marks no ticks, and takes one more row.
type chart struct {
	limit   point // the axes reach at least this far
	xLabel  func(float64) string
	curves  []curve // the last is on top
	markers []marker

	// If held is set, the axes are those of a chart with that limit. Where they are too short, both are doubled
	// together, so that a slope looks the same in every chart that holds the same point.
	held point

	bands      []band
	yName      string // it stands above the Y axis, in the row of the bands
	hasBandRow bool   // even with no bands, so that the chart keeps its size when they come
}

const (
	yAxisWidth = 7 // of the labels and the line

	// A braille character is a grid of dots.
	dotsPerColumn, dotsPerRow = 2, 4
)

// extendTo moves the ends of the axes out to a point.
func (c *chart) extendTo(p point) { c.limit = c.limit.Max(p) }

// draw returns nothing if the chart is empty or would be too small to read.
func (c chart) draw(width, height int) (lines []string) {
	const minColumns, minRows = 12, 3
	columns, rows := width-yAxisWidth, height-1
	if c.hasBandRow {
		rows--
	}
	if columns < minColumns || rows < minRows || c.limit.X <= 0 || c.limit.Y <= 0 {
		return nil
	}
	area := newPlotArea(c.axes(columns, rows))
	for _, curve := range c.curves {
		area.drawCurve(curve)
	}
	for _, marker := range c.markers { // all the glyphs come before any text, so that the texts avoid them
		if column, row := area.cell(marker.at); marker.glyph != 0 {
			area.rows[row].set(column, marker.glyph, marker.ink)
		}
	}
	for _, marker := range c.markers {
		area.placeText(marker)
	}
	for _, band := range c.bands {
		area.shade(band)
	}
	if c.hasBandRow {
		lines = []string{theme.Faint.Paint(layout.Fit(c.yName, yAxisWidth)) + bandRow(area.x, c.bands)}
	}
	lines = append(lines, withYAxis(area)...)
	return append(lines, layout.Repeat(" ", yAxisWidth)+xAxisRow(area.x, c.xLabel))
}

func (c chart) axes(columns, rows int) (x, y chartAxis) {
	const minColumnsApart, minRowsApart = 10, 2
	const ticksAcross, ticksUp = 12, 8 // on a large chart, more would be clutter
	reach := c.limit
	if c.held.X > 0 && c.held.Y > 0 {
		reach = c.held
	}
	x = newChartAxis(reach.X, columns, dotsPerColumn, max(minColumnsApart, columns/ticksAcross))
	y = newChartAxis(reach.Y, rows, dotsPerRow, max(minRowsApart, rows/ticksUp))
	for x.end()+x.perDot() < c.limit.X || y.end()+y.perDot() < c.limit.Y {
		x.step, y.step = 2*x.step, 2*y.step
	}
	return x, y
}

func withYAxis(area plotArea) []string {
	labels := make([]string, len(area.rows))
	for cell, value := range area.y.ticks {
		labels[len(labels)-1-cell] = yLabel(value)
	}
	lines := make([]string, len(labels))
	for row, label := range labels {
		axis := "│"
		if label != "" {
			axis = "┤"
		}
		lines[row] = theme.Faint.Paint(layout.AlignRight(label+axis, yAxisWidth)) + area.rows[row].String()
	}
	return lines
}

// yLabel writes a round value in the room that the axis has, which for a large one means "1.5M".
func yLabel(value float64) string {
	label := format.Compact(value)
	if value >= 1e6 {
		label = format.Compact(value/1e6) + "M"
	}
	if len(label) >= yAxisWidth {
		return " " // The tick stays, and part of a number would mislead.
	}
	return label
}

// xAxisRow has every label to the right of its tick. A last one that has no room there is left out.
func xAxisRow(x chartAxis, label func(float64) string) string {
	row := newStrip(x.cells)
	for column, value := range x.ticks {
		row.set(column, '╵', theme.Faint)
		if text := label(value); layout.Width(text) < x.cellsPerTick-1 {
			row.write(column+1, text, theme.Faint)
		}
	}
	return row.String()
}
