// Package plot has the chart of the two rates as geometry, so that the terminal and the exports draw the same picture.
package plot

import (
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
)

// A Point is in the units of a chart's axes. In the chart of the rates they are milliseconds and tokens.
type Point struct{ X, Y float64 }

// Max has the larger of each coordinate of two points.
func (p Point) Max(other Point) Point { return Point{X: max(p.X, other.X), Y: max(p.Y, other.Y)} }

// A Line is one whose slope is a rate. It is drawn only if the rate is known.
type Line struct {
	From, To Point
	Name     string
	Rate     probe.Figure
}

// At is the point at a share of the way along the line.
func (l Line) At(share float64) Point {
	return Point{X: l.From.X + share*(l.To.X-l.From.X), Y: l.From.Y + share*(l.To.Y-l.From.Y)}
}

// Label is the line's name and rate: "decode 40.0 tok/s".
func (l Line) Label() string { return l.Name + " " + format.Rate(l.Rate) }

// A Span is a stretch of the time axis. It is drawn only if its length is known.
type Span struct {
	From   float64
	Length probe.Figure
	Name   string
}

// To is where the span ends.
func (s Span) To() float64 { return s.From + s.Length.Value }

// Label is the span's name and length: "wait 800 ms".
func (s Span) Label() string { return s.Name + " " + format.Time(s.Length) }

// Rates is tokens over time, with the two lines whose slopes are the two rates.
type Rates struct {
	Received         []Point // the tokens that had come by each moment
	Decode, EndToEnd Line
	Wait, Window     Span  // from the request to the decode window, and that window
	Limit            Point // the furthest that anything reaches on each axis
}

// Measured is the chart of a stream up to a moment, given the report up to then. It samples the tokens at even steps,
// so that its cost does not grow with the stream.
func Measured(events *index.EventIndex, soFar *probe.Report, now time.Duration, samples int) Rates {
	end := max(events.End(), now)
	received := []Point{{}}
	for i := 1; i <= samples; i++ {
		at := min(now, time.Duration(float64(end)*float64(i)/float64(samples)))
		before, after := received[len(received)-1].Y, float64(events.TokensBy(at))
		received = append(received, Point{X: units.Ms(at), Y: before}, Point{X: units.Ms(at), Y: after})
	}
	whole := events.Report
	chart := newRates(soFar.Metrics, soFar.Window, received)
	chart.Limit = chart.Limit.Max(Point{X: units.Ms(end), Y: float64(events.TokensBy(end))})
	if whole.Metrics.E2ERate.Known { // The axis then need not grow when playback reaches the server's count.
		chart.Limit.Y = max(chart.Limit.Y, whole.Window.Total.Value)
	}
	return chart
}

// Projected is the chart of a reply that never was, whose tokens come at an even pace.
func Projected(whatIf probe.WhatIf) Rates {
	start, end := whatIf.Window.Start, Point{X: whatIf.Metrics.E2E.Value, Y: whatIf.Window.Tokens.Value}
	return newRates(whatIf.Metrics, whatIf.Window, []Point{{}, {X: start}, {X: start, Y: 1}, end})
}

func newRates(metrics probe.Metrics, window probe.Window, received []Point) Rates {
	last := received[len(received)-1]
	chart := Rates{
		Received: received,
		Decode:   Line{Name: "decode", Rate: metrics.DecodeRate},
		EndToEnd: Line{Name: "end-to-end", Rate: metrics.E2ERate},
		Wait:     waitSpan(metrics, window),
		Window:   Span{Name: "decode window", From: window.Start, Length: window.Span},
		Limit:    last,
	}
	if metrics.E2ERate.Known {
		chart.EndToEnd.To = Point{X: metrics.E2E.Value, Y: window.Total.Value}
	}
	if metrics.DecodeRate.Known {
		base := 0.0
		// The window's tokens come on top of any that have no time, and of any summary of the reasoning.
		if window.Hidden || window.Untimed > 0 {
			base = max(0, last.Y-window.Tokens.Value)
		}
		chart.Decode.From = Point{X: window.Start, Y: base + 1}
		chart.Decode.To = Point{X: chart.Window.To(), Y: base + window.Tokens.Value}
	}
	chart.Limit = chart.Limit.Max(chart.EndToEnd.To).Max(chart.Decode.To)
	return chart
}

// waitSpan is TTFT, except that hidden reasoning is waited for too, even if a summary of it was streamed.
func waitSpan(metrics probe.Metrics, window probe.Window) Span {
	wait := Span{Name: "wait", Length: metrics.TTFT}
	if window.Hidden && window.Start > 0 {
		wait.Name, wait.Length.Value = "wait and hidden reasoning", window.Start
	}
	return wait
}
