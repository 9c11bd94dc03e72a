package panel

import (
	"slices"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"

	"tokbeat/ui/internal/layout"
)

// A plotArea is the part of a chart that is inside its axes.
type plotArea struct {
	x, y chartAxis
	grid *graph.BrailleGrid
	rows []strip

	// The top and the bottom row in which each column has a curve, or a gap between a curve's dashes.
	highest, lowest []int
}

func newPlotArea(x, y chartAxis) plotArea {
	return plotArea{
		x: x, y: y, grid: graph.NewBrailleGrid(x.cells, y.cells, 0, x.end(), 0, y.end()),
		rows:    newStrips(x.cells, y.cells),
		highest: slices.Repeat([]int{y.cells}, x.cells), lowest: slices.Repeat([]int{-1}, x.cells),
	}
}

// dot finds a point's braille dot, counting from the top left.
func (a plotArea) dot(p point) canvas.Point {
	return canvas.Point{X: a.x.dot(p.X), Y: a.y.lastDot() - a.y.dot(p.Y)}
}

func (a plotArea) cell(p point) (column, row int) {
	dot := a.dot(p)
	return dot.X / dotsPerColumn, dot.Y / dotsPerRow
}

// noDots is the first braille character. Each dot of the others is a bit of their code.
const noDots = '\u2800'

func (a plotArea) drawCurve(c curve) {
	a.grid.Clear()
	for i := 1; i < len(c.points); i++ {
		for _, dot := range graph.GetLinePoints(a.dot(c.points[i-1]), a.dot(c.points[i])) {
			column, row := dot.X/dotsPerColumn, dot.Y/dotsPerRow
			a.highest[column], a.lowest[column] = min(a.highest[column], row), max(a.lowest[column], row)
			if isThirdColumn := column%3 == 2; !c.dashed || !isThirdColumn {
				a.grid.Set(dot)
			}
		}
	}
	for row, glyphs := range a.grid.BraillePatterns() {
		for column, glyph := range glyphs {
			switch below := a.rows[row].glyphs[column]; {
			case glyph <= noDots:
			case c.bold:
				a.rows[row].set(column, quarterBlocks(glyph), c.ink)
			case below > noDots: // The dots of the curves below are kept.
				a.rows[row].set(column, glyph|below, c.ink)
			default:
				a.rows[row].set(column, glyph, c.ink)
			}
		}
	}
}

// quarterBlocks fills each quarter of a cell in which a braille character has a dot.
func quarterBlocks(braille rune) rune {
	const topLeft, topRight, bottomLeft, bottomRight = 0x03, 0x18, 0x44, 0xa0
	filled := 0
	for bit, dots := range [...]rune{topLeft, topRight, bottomLeft, bottomRight} {
		if braille&dots != 0 {
			filled |= 1 << bit
		}
	}
	return []rune(" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█")[filled]
}

// placeText puts a marker's text in the nearest free place on its side of the point, or else on the other side. It
// leaves the text out if there is no such place.
func (a plotArea) placeText(m marker) {
	if m.text != "" && !a.placeTextOnSide(m, m.textLeft) {
		a.placeTextOnSide(m, !m.textLeft)
	}
}

// placeTextOnSide also tries above the point for its left side, and below it for its right, since a line that rises
// leaves those places free.
func (a plotArea) placeTextOnSide(m marker, isLeft bool) (isPlaced bool) {
	const minDistance, maxDistance, columnsPerRow = 2, 23, 3
	column, row := a.cell(m.at)
	size := layout.Width(m.text)
	try := func(columnsOut, rowsOut int) bool {
		x, y := column+columnsOut, row+rowsOut
		if isLeft {
			x, y = column-columnsOut-size+1, row-rowsOut
		}
		return y >= 0 && y < len(a.rows) && a.rows[y].label(x, m.text, m.ink)
	}
	for distance := minDistance; distance <= maxDistance; distance++ {
		for _, rowsOut := range [...]int{0, 1, -1, 2, 3} {
			columnsOut := distance - columnsPerRow*max(rowsOut, -rowsOut)
			mayOverhang := rowsOut > 0 && columnsOut < size
			if columnsOut >= 0 && (try(columnsOut, rowsOut) || mayOverhang && try(-columnsOut, rowsOut)) {
				return true
			}
		}
	}
	return false
}
