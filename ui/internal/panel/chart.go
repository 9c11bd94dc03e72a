package panel

import (
	"math"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// A point is in the units of a chart's axes.
type point = canvas.Float64Point

// A curve is straight lines through its points. Dashes and labels tell curves apart without colour.
type curve struct {
	points []point
	ink    theme.Ink
	dashed bool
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
	limit   point // where the axes end
	xLabel  func(float64) string
	curves  []curve // the last is on top
	markers []marker
}

const (
	yAxisWidth = 7 // of the labels and the line

	// A braille character is a grid of dots.
	dotsPerColumn, dotsPerRow = 2, 4
)

// extendTo moves the ends of the axes out to a point.
func (c *chart) extendTo(p point) { c.limit = point{X: max(c.limit.X, p.X), Y: max(c.limit.Y, p.Y)} }

// draw returns nothing if the chart is empty or would be too small to read.
func (c chart) draw(width, height int) []string {
	const minColumns, minRows = 12, 3
	columns, rows := width-yAxisWidth, height-1
	if columns < minColumns || rows < minRows || c.limit.X <= 0 || c.limit.Y <= 0 {
		return nil
	}
	area := plotArea{
		limit: c.limit,
		grid:  graph.NewBrailleGrid(columns, rows, 0, c.limit.X, 0, c.limit.Y),
		rows:  newStrips(columns, rows),
	}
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
	return append(area.withYAxis(), layout.Repeat(" ", yAxisWidth)+area.xAxis(c.xLabel))
}

// A plotArea is the part of a chart that is inside its axes.
type plotArea struct {
	limit point
	grid  *graph.BrailleGrid
	rows  []strip
}

// dot finds a point's braille dot. A point beyond the axes goes to the edge.
func (a plotArea) dot(p point) canvas.Point {
	return a.grid.GridPoint(point{X: min(max(p.X, 0), a.limit.X), Y: min(max(p.Y, 0), a.limit.Y)})
}

func (a plotArea) cell(p point) (column, row int) {
	dot := a.dot(p)
	return dot.X / dotsPerColumn, dot.Y / dotsPerRow
}

func (a plotArea) drawCurve(c curve) {
	a.grid.Clear()
	for i := 1; i < len(c.points); i++ {
		for _, dot := range graph.GetLinePoints(a.dot(c.points[i-1]), a.dot(c.points[i])) {
			isThirdColumn := dot.X/dotsPerColumn%3 == 2
			if !c.dashed || !isThirdColumn {
				a.grid.Set(dot)
			}
		}
	}
	// Each dot of a braille character is a bit of its code, so an OR keeps the dots of the curves below.
	const noDots = '\u2800'
	for row, glyphs := range a.grid.BraillePatterns() {
		for column, glyph := range glyphs {
			if glyph > noDots {
				a.rows[row].set(column, glyph|max(a.rows[row].glyphs[column], noDots), c.ink)
			}
		}
	}
}

// placeText puts a marker's text in the nearest free place on its side of the point, or leaves it out if there is none.
func (a plotArea) placeText(m marker) {
	const minDistance, maxDistance = 2, 23 // in columns
	if m.text == "" {
		return
	}
	column, row := a.cell(m.at)
	rows := []int{row, row + 1, row - 1}
	for distance := minDistance; distance <= maxDistance; distance++ {
		start := column + distance
		if m.textLeft {
			start = column - distance - layout.Width(m.text) + 1
		}
		// Close to the point, only its own row is tried. Each further column adds a row to try.
		for _, row := range rows[:min(len(rows), 1+distance-minDistance)] {
			if row >= 0 && row < len(a.rows) && a.rows[row].label(start, m.text, m.ink) {
				return
			}
		}
	}
}

func (a plotArea) withYAxis() []string {
	const minRowsApart = 2.5
	labels := make([]string, len(a.rows))
	step := scale.RoundStep(a.limit.Y * minRowsApart / float64(len(a.rows)))
	for n := 0.0; n*step <= a.limit.Y; n++ {
		_, row := a.cell(point{Y: n * step})
		labels[row] = yLabel(n * step)
	}
	lines := make([]string, len(a.rows))
	for row, label := range labels {
		axis := "│"
		if label != "" {
			axis = "┤"
		}
		lines[row] = theme.Faint.Paint(layout.AlignRight(label+axis, yAxisWidth)) + a.rows[row].String()
	}
	return lines
}

// yLabel writes a round value. From a million on, which has more digits than the axis has room for, it writes "1.5M".
func yLabel(value float64) string {
	if value >= 1e6 {
		return format.Compact(value/1e6) + "M"
	}
	return format.Compact(value)
}

func (a plotArea) xAxis(label func(float64) string) string {
	const minColumnsApart = 11
	axis := newStrip(a.rows[0].width())
	step := scale.RoundStep(a.limit.X * minColumnsApart / float64(axis.width()))
	for n := 0.0; n <= math.Floor(a.limit.X/step); n++ {
		column, _ := a.cell(point{X: n * step})
		axis.tick(column, label(n*step))
	}
	return axis.String()
}
