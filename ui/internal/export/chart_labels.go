package export

import (
	"math"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/plot"
)

// A box is a rectangle, in pixels from the top left.
type box struct{ Left, Top, Right, Bottom float64 }

func (b box) Width() float64   { return b.Right - b.Left }
func (b box) Height() float64  { return b.Bottom - b.Top }
func (b box) MiddleX() float64 { return (b.Left + b.Right) / 2 }
func (b box) MiddleY() float64 { return (b.Top + b.Bottom) / 2 }

func (b box) moved(x, y float64) box { return box{b.Left + x, b.Top + y, b.Right + x, b.Bottom + y} }

// movedInto shifts a box by as little as puts it inside a larger one.
func (b box) movedInto(outer box) box {
	x := max(outer.Left-b.Left, min(0, outer.Right-b.Right))
	return b.moved(x, max(outer.Top-b.Top, min(0, outer.Bottom-b.Bottom)))
}

func (b box) overlaps(other box) bool {
	return b.Left < other.Right && other.Left < b.Right && b.Top < other.Bottom && other.Top < b.Bottom
}

// isCrossedBy reports whether a path of straight pieces passes through the box.
func (b box) isCrossedBy(path []plot.Point) bool {
	for i := 1; i < len(path); i++ {
		piece := plot.Line{From: path[i-1], To: path[i]}
		pixels := math.Ceil(math.Hypot(piece.To.X-piece.From.X, piece.To.Y-piece.From.Y))
		for n := 1.0; n <= pixels; n++ {
			if p := piece.At(n / pixels); b.overlaps(box{p.X, p.Y, p.X, p.Y}) {
				return true
			}
		}
	}
	return false
}

// A label is one line of text, which is drawn in the middle of its box.
type label struct {
	box
	Text string
}

// characterWidth is in font sizes. It errs on the wide side for bold Helvetica, since the viewer chooses the font.
const characterWidth = 0.54

func textWidth(text string, fontSize float64) float64 {
	return characterWidth * fontSize * float64(layout.Width(text))
}

func newLabel(text string, fontSize float64, middle plot.Point) label {
	halfWidth, halfHeight := textWidth(text, fontSize)/2, 0.65*fontSize
	return label{box{-halfWidth, -halfHeight, halfWidth, halfHeight}.moved(middle.X, middle.Y), text}
}

// spreadInRow moves labels sideways until they are apart and between two edges. They are in order from the left.
func spreadInRow(labels []*label, left, right float64) {
	const apart = 16
	for _, l := range labels {
		l.box = l.moved(max(0, left-l.Left), 0)
		left = l.Right + apart
	}
	for i := len(labels) - 1; i >= 0; i-- {
		labels[i].box = labels[i].moved(min(0, right-labels[i].Right), 0)
		right = labels[i].Left - apart
	}
}

// A side of a rising line is the direction in which a label lies from it, on both axes.
type side float64

const aboveLeft, belowRight side = -1, 1

// A labelPlacer finds room for the labels of a chart's lines.
type labelPlacer struct {
	area   box
	paths  [][]plot.Point // all that is drawn
	placed []box
}

// place tries spots on each side of a line, from its middle outwards, and then two corners of the area. It takes the
// first that covers the least. One earlier label cannot be in both corners, so two labels never overlap.
func (p *labelPlacer) place(line plot.Line, preferred side) label {
	const clearance = 8
	best := newLabel(line.Label(), lineFontSize, plot.Point{})
	beside := func(point plot.Point, s side) box {
		x, y := best.Width()/2+clearance, best.Height()/2+clearance
		return best.moved(point.X+float64(s)*x, point.Y+float64(s)*y).movedInto(p.area)
	}
	var spots []box
	for _, s := range []side{preferred, -preferred} {
		for _, share := range []float64{0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.9, 0.1, 1, 0} {
			spots = append(spots, beside(line.At(share), s))
		}
	}
	spots = append(spots,
		beside(plot.Point{X: p.area.Left, Y: p.area.Top}, belowRight),
		beside(plot.Point{X: p.area.Right, Y: p.area.Bottom}, aboveLeft),
	)
	least := math.MaxInt
	for _, spot := range spots {
		if covered := p.covered(spot); covered < least {
			best.box, least = spot, covered
		}
	}
	p.placed = append(p.placed, best.box)
	return best
}

// covered counts the paths under a spot. Another label counts for more than all of them.
func (p *labelPlacer) covered(spot box) (count int) {
	for _, path := range p.paths {
		if spot.isCrossedBy(path) {
			count++
		}
	}
	for _, other := range p.placed {
		if spot.overlaps(other) {
			count += len(p.paths) + 1
		}
	}
	return count
}
