package panel

import "math"

// A chartAxis starts at zero, and has a whole number of cells from one tick to the next, so that its ticks are evenly
// spaced on the screen. Its length is then whatever that makes it, which is a little more than is needed.
type chartAxis struct {
	cells, cellsPerTick int
	step                float64 // the value from one tick to the next
	dotsPerCell         int
}

// newChartAxis is the shortest such axis with round ticks that reaches a value.
func newChartAxis(reach float64, cells, dotsPerCell, minCellsPerTick int) chartAxis {
	shortest := chartAxis{step: math.Inf(1), cells: cells, cellsPerTick: 1, dotsPerCell: dotsPerCell}
	for cellsPerTick := min(minCellsPerTick, cells-1); cellsPerTick < min(2*minCellsPerTick+1, cells); cellsPerTick++ {
		axis := chartAxis{step: 1, cells: cells, cellsPerTick: cellsPerTick, dotsPerCell: dotsPerCell}
		if axis.step = tickStep(reach / axis.end()); axis.end() < shortest.end() {
			shortest = axis
		}
	}
	return shortest
}

// tickStep is the smallest round number that is at least size. It has more of them than scale.RoundStep, since every
// bit by which it rounds up is a part of the chart that stays empty.
func tickStep(size float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(size)))
	for _, factor := range []float64{1, 2, 2.5, 4, 5} {
		if step := decade * factor; step >= size && step != 2.5 { // An axis of tokens must not count halves.
			return step
		}
	}
	return decade * 10
}

// zeroDot is the dot of the first cell that is nearest to the middle, where a tick's glyph has its line.
func (a chartAxis) zeroDot() int { return (a.dotsPerCell - 1) / 2 }

func (a chartAxis) lastDot() int { return a.cells*a.dotsPerCell - 1 }

func (a chartAxis) perDot() float64 { return a.step / float64(a.cellsPerTick*a.dotsPerCell) }

// end is the largest value that is on the axis.
func (a chartAxis) end() float64 { return float64(a.lastDot()-a.zeroDot()) * a.perDot() }

// dot counts from the end of the axis that has the zero. A value beyond the axis goes to the edge.
func (a chartAxis) dot(value float64) int {
	return a.zeroDot() + int(math.Round(min(max(value, 0), a.end())/a.perDot()))
}

func (a chartAxis) cell(value float64) int { return a.dot(value) / a.dotsPerCell }

// ticks yields each tick's cell and value.
func (a chartAxis) ticks(yield func(cell int, value float64) bool) {
	for n := 0; n*a.cellsPerTick < a.cells && yield(n*a.cellsPerTick, float64(n)*a.step); {
		n++
	}
}
