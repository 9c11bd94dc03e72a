package export

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/scale"
)

// Sizes in the chart of the two rates, in pixels.
const (
	chartWidth                 = 790
	axisFontSize, lineFontSize = 22, 26
)

// A chart is the drawing of tokens over time, with the two lines whose slopes are the two rates.
type chart struct {
	Width, Height  float64
	Area           box // inside the axes
	XTicks, YTicks []shape
	XName          string
	Bands          []band
	Received       string // the data of a path
	Lines          []rateSlope
	Description    string // for a screen reader

	limit plot.Point // at the top right corner of Area
}

// A band shades a stretch of time. Its label is above the chart.
type band struct {
	box
	Class string
	Label label
}

type rateSlope struct {
	From, To plot.Point
	Class    string
	Label    label
}

// CheckChart says why a stream has no chart of its rates, or returns nil if it has one.
func CheckChart(r *probe.Report) error {
	decode, endToEnd := r.Metrics.DecodeRate, r.Metrics.E2ERate
	if decode.Known || endToEnd.Known {
		return nil
	}
	reasons := slices.Compact([]string{decode.Reason, endToEnd.Reason})
	return errors.New("there is no chart, since both rates are unknown: " + strings.Join(reasons, "; "))
}

// newChart needs a report that CheckChart accepts.
func newChart(r *probe.Report, height float64) *chart {
	const headroom, leastMs = 1.03, 1e-3
	events := index.New(r)
	rates := plot.Measured(events, r, events.End(), chartWidth)
	c := &chart{
		Width: chartWidth, Height: height, XName: "seconds " + sinceOrigin(r),
		Description: "Tokens over time: " + rates.Decode.Label() + ", " + rates.EndToEnd.Label(),
		limit:       plot.Point{X: headroom * max(rates.Limit.X, leastMs), Y: headroom * max(rates.Limit.Y, 1)},
	}
	c.addAxes()
	c.addBands(rates.Wait, rates.Window)
	steps := c.addReceived(rates.Received)
	c.addLines(rates, steps)
	return c
}

func sinceOrigin(r *probe.Report) string {
	since := map[probe.Origin]string{
		probe.OriginProcess: "since tokbeat started", probe.OriginUnknown: "on the source's own clock",
	}
	return cmp.Or(since[r.Origin], "since the request was sent")
}

// at is the pixel of a point.
func (c *chart) at(p plot.Point) plot.Point {
	return plot.Point{
		X: c.Area.Left + p.X/c.limit.X*c.Area.Width(),
		Y: c.Area.Bottom - p.Y/c.limit.Y*c.Area.Height(),
	}
}

func (c *chart) addAxes() {
	const mostXSteps, mostYSteps = 7, 6
	const forName, top, right, bottom = 48, 46, 24, 76 // the margins
	yStep := max(1, scale.RoundStep(c.limit.Y/mostYSteps))
	left := forName + textWidth(format.Compact(math.Floor(c.limit.Y/yStep)*yStep), axisFontSize)
	c.Area = box{Left: left, Top: top, Right: c.Width - right, Bottom: c.Height - bottom}
	for n := 0.0; n*yStep <= c.limit.Y; n++ {
		c.YTicks = append(c.YTicks, shape{Y: c.at(plot.Point{Y: n * yStep}).Y, Text: format.Compact(n * yStep)})
	}
	xStep := scale.RoundStep(c.limit.X / mostXSteps)
	for n := 0.0; n*xStep <= c.limit.X; n++ {
		c.XTicks = append(c.XTicks, shape{X: c.at(plot.Point{X: n * xStep}).X, Text: format.Compact(n * xStep / 1000)})
	}
}

// addBands gives the wait the colour of the end-to-end rate, which alone counts it.
func (c *chart) addBands(wait, window plot.Span) {
	const leastWidth, aboveArea = 2, 26
	add := func(span plot.Span, class string) {
		if !span.Length.Known {
			return
		}
		area := c.Area
		area.Left = c.at(plot.Point{X: span.From}).X
		area.Right = max(c.at(plot.Point{X: span.To()}).X, area.Left+leastWidth)
		middle := plot.Point{X: (area.Left + area.Right) / 2, Y: area.Top - aboveArea}
		c.Bands = append(c.Bands, band{area, class, newLabel(span.Label(), axisFontSize, middle)})
	}
	add(wait, "e2e")
	add(window, "decode")
	labels := make([]*label, len(c.Bands))
	for i := range c.Bands {
		labels[i] = &c.Bands[i].Label
	}
	spreadInRow(labels, 0, c.Width)
}

// addReceived returns the corners of the steps, in pixels.
func (c *chart) addReceived(points []plot.Point) (corners []plot.Point) {
	var path strings.Builder
	for i, point := range points {
		if i == 0 || i == len(points)-1 || points[i-1].Y != points[i+1].Y { // Any other is inside a level stretch.
			corner := c.at(point)
			corners = append(corners, corner)
			fmt.Fprintf(&path, " %.1f,%.1f", corner.X, corner.Y)
		}
	}
	c.Received = "M" + path.String()
	return corners
}

// addLines labels the end-to-end line from above and the decode line from below, where each is usually clear of the
// other.
func (c *chart) addLines(rates plot.Rates, steps []plot.Point) {
	placer := labelPlacer{area: c.Area, paths: [][]plot.Point{steps}}
	for _, line := range []plot.Line{rates.EndToEnd, rates.Decode} {
		if line.Rate.Known {
			placer.paths = append(placer.paths, []plot.Point{c.at(line.From), c.at(line.To)})
		}
	}
	add := func(line plot.Line, class string, preferred side) {
		if line.Rate.Known {
			line.From, line.To = c.at(line.From), c.at(line.To)
			c.Lines = append(c.Lines, rateSlope{line.From, line.To, class, placer.place(line, preferred)})
		}
	}
	add(rates.EndToEnd, "e2e", aboveLeft)
	add(rates.Decode, "decode", belowRight)
}
