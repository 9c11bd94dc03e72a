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

type point = canvas.Float64Point

// A curve is drawn through its points. Dashes and labels tell curves apart without colour.
type curve struct {
	points []point
	ink    theme.Ink
	dashed bool
}

// A pin is text at a place in a chart. If it has a glyph, that stands on the place and the text beside it.
type pin struct {
	at    point
	glyph rune
	text  string
	ink   theme.Ink
	left  bool // the text ends at the place
}

// A chart is curves over two axes that start at zero.
type chart struct {
	most   point
	xName  func(float64) string
	curves []curve // the last is on top
	pins   []pin
}

const chartGutter = 7

func (c chart) draw(width, height int) []string {
	columns, rows := width-chartGutter, height-1
	if columns < 12 || rows < 3 || c.most.X <= 0 || c.most.Y <= 0 {
		return nil
	}
	strips := make([]strip, rows)
	for i := range strips {
		strips[i] = newStrip(columns)
	}
	grid := graph.NewBrailleGrid(columns, rows, 0, c.most.X, 0, c.most.Y)
	dot := func(p point) canvas.Point {
		return grid.GridPoint(point{X: min(max(p.X, 0), c.most.X), Y: min(max(p.Y, 0), c.most.Y)})
	}
	for _, curve := range c.curves {
		grid.Clear()
		for i := 1; i < len(curve.points); i++ {
			for _, p := range graph.GetLinePoints(dot(curve.points[i-1]), dot(curve.points[i])) {
				if !curve.dashed || p.X/2%3 != 2 {
					grid.Set(p)
				}
			}
		}
		overlay(strips, grid.BraillePatterns(), curve.ink)
	}
	for _, pin := range c.pins {
		if p := dot(pin.at); pin.glyph != 0 {
			strips[p.Y/4].set(p.X/2, pin.glyph, pin.ink)
		}
	}
	for _, pin := range c.pins {
		p := dot(pin.at)
		pin.place(strips, p.X/2, p.Y/4)
	}
	return c.withAxes(strips, func(p point) (column, row int) { return dot(p).X / 2, dot(p).Y / 4 })
}

func overlay(strips []strip, patterns [][]rune, ink theme.Ink) {
	const noDots = '\u2800'
	for row := range min(len(strips), len(patterns)) {
		for column, glyph := range patterns[row][:min(len(patterns[row]), len(strips[row].glyphs))] {
			if glyph > noDots {
				strips[row].set(column, glyph|max(strips[row].glyphs[column], noDots), ink)
			}
		}
	}
}

// place puts the text at the nearest free spot on its side.
func (p pin) place(strips []strip, column, row int) {
	const reach = 24
	for distance := 2; distance < reach && p.text != ""; distance++ {
		at := column + distance
		if p.left {
			at = column - distance - layout.Width(p.text) + 1
		}
		for _, near := range []int{row, row + 1, row - 1}[:min(3, distance-1)] {
			if near >= 0 && near < len(strips) && strips[near].label(at, p.text, p.ink) {
				return
			}
		}
	}
}

func (c chart) withAxes(strips []strip, cell func(point) (column, row int)) []string {
	names := make([]string, len(strips))
	const rowsApart, columnsApart = 2.5, 11
	step := scale.RoundStep(c.most.Y * rowsApart / float64(len(strips)))
	for n := 0.0; n*step <= c.most.Y; n++ {
		_, row := cell(point{Y: n * step})
		names[row] = format.Compact(n * step)
	}
	lines := make([]string, len(strips))
	for row, line := range strips {
		edge := "│"
		if names[row] != "" {
			edge = "┤"
		}
		lines[row] = theme.Faint.Paint(layout.AlignRight(names[row], chartGutter-1)+edge) + line.String()
	}
	below := newStrip(len(strips[0].glyphs))
	step = scale.RoundStep(c.most.X * columnsApart / float64(len(below.glyphs)))
	for n := 0.0; n <= math.Floor(c.most.X/step); n++ {
		column, _ := cell(point{X: n * step})
		below.tick(column, c.xName(n*step))
	}
	return append(lines, layout.Repeat(" ", chartGutter)+below.String())
}

func inSeconds(ms float64) string { return format.Compact(ms/1000) + " s" }
