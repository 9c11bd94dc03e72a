package panel

import (
	"slices"

	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/theme"
)

// A ratesChart draws the parts of a plot.Rates that are added to it, on axes that it holds still.
type ratesChart struct {
	chart
	bold bool // of the rates' lines
}

// newRatesChart has the axes of a stream as it was measured.
func newRatesChart(measured plot.Rates, bold bool) *ratesChart {
	return &ratesChart{chart{limit: measured.Limit, held: measured.Limit, xLabel: secondsLabel, hasBandRow: true}, bold}
}

// The two lines' labels are at different shares of their lengths, so that they do not compete for the same place.
const endToEndLabelAt, decodeLabelAt = 0.85, 0.4

func (c *ratesChart) addReceived(r plot.Rates) {
	c.extendTo(r.Limit)
	c.curves = append(c.curves, curve{points: r.Received, ink: theme.Faint})
}

func (c *ratesChart) addWait(r plot.Rates) {
	if r.Wait.Length.Known && r.Wait.Length.Value > 0 {
		c.bands = append(c.bands, band{Span: r.Wait, ink: theme.Faint, hangsFromTop: true})
	}
}

func (c *ratesChart) addWindow(r plot.Rates) {
	if r.Window.Length.Known {
		c.bands = append(c.bands, band{Span: r.Window, ink: theme.Decode})
	}
}

// addDecode draws the line from the first token of the decode window to the last.
func (c *ratesChart) addDecode(r plot.Rates) {
	if r.Decode.Rate.Known {
		c.addLine(r.Decode, curve{ink: theme.Decode}, decodeLabelAt, false)
	}
}

// addEndToEnd draws the line from the request to the last token.
func (c *ratesChart) addEndToEnd(r plot.Rates) {
	if r.EndToEnd.Rate.Known {
		c.addLine(r.EndToEnd, curve{ink: theme.EndToEnd, dashed: true}, endToEndLabelAt, true)
	}
}

func (c *ratesChart) addLine(line plot.Line, look curve, labelAt float64, labelLeft bool) {
	// A dashed line of blocks looks broken, and the labels tell the lines apart anyway.
	look.points, look.bold, look.dashed = []point{line.From, line.To}, c.bold, look.dashed && !c.bold
	c.extendTo(line.To)
	c.curves = append(c.curves, look)
	c.markers = append(c.markers,
		marker{at: line.From, glyph: '●', ink: look.ink},
		marker{at: line.At(labelAt), text: line.Label(), ink: look.ink, textLeft: labelLeft})
}

// addSlope draws a line that may be too short to show its slope, and continues it in dots as far as a limit.
func (c *ratesChart) addSlope(line plot.Line, limit point, ink theme.Ink) {
	const labelAt = 0.9
	onward := line
	onward.To = line.At(min(limit.X/line.To.X, limit.Y/line.To.Y))
	c.curves = append(c.curves,
		curve{points: []point{line.To, onward.To}, ink: ink, dashed: true},
		curve{points: []point{line.From, line.To}, ink: ink, bold: c.bold})
	c.markers = append(c.markers,
		marker{at: line.To, glyph: '◆', ink: ink},
		marker{at: onward.At(labelAt), text: line.Label(), ink: ink})
}

// addGhost draws the two lines as they were measured, under all that has been added.
func (c *ratesChart) addGhost(measured plot.Rates) {
	decode, endToEnd := measured.Decode, measured.EndToEnd
	c.curves = slices.Insert(c.curves, 0,
		curve{points: []point{endToEnd.From, endToEnd.To}, ink: theme.Faint, dashed: true},
		curve{points: []point{decode.From, decode.To}, ink: theme.Faint, bold: c.bold})
	end := marker{at: decode.To, glyph: '○', text: "as measured", ink: theme.Faint, textLeft: true}
	c.markers = append(c.markers, end)
}

func (c *ratesChart) addAll(r plot.Rates) {
	c.addWait(r)
	c.addWindow(r)
	c.addEndToEnd(r)
	c.addDecode(r)
}
