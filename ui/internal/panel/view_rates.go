package panel

import (
	"fmt"
	"math"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// WhatIf asks for the figures of a reply with another length or wait. Each field is a number of doublings, so the zero
// value is the reply as it was.
type WhatIf struct{ Length, Wait int }

// rates is the content of the Rates view, which is either measured or that of a what-if.
type rates struct {
	cardFigures
	explanation layout.DrawFunc
	received    []point // tokens by milliseconds
	limit       point   // where the chart's axes end, unless a rate's line goes further
}

// RatesView draws tokens over time, with the two lines whose slopes are the two rates.
// It adds the table of other tools' figures if showTools is set, or if it is tall.
func RatesView(s Scene, whatIf WhatIf, showTools bool, width, height int) *layout.Frame {
	const heightForTools, minChartRows = 34, 6
	content := s.measuredRates(dotsPerColumn * width)
	if whatIf != (WhatIf{}) {
		if projected, ok := s.SoFar.WhatIf(math.Exp2(float64(whatIf.Length)), math.Exp2(float64(whatIf.Wait))); ok {
			content = projectedRates(projected)
		}
	}

	frame := layout.NewFrame(width, height)
	frame.Add("cards", content.drawCards)
	frame.Margin = 1
	frame.Add("explanation", content.explanation)
	var tools []string
	if showTools || height >= heightForTools {
		tools = Tools(s.SoFar, frame.FreeWidth(), layout.TableWithin(frame.FreeWidth()))
	}
	switch chartRows := frame.FreeRows() - len(tools); {
	case !s.Report.Timed():
		frame.Add("chart", prose(theme.Faint, "With no times there is no chart. The Text view has the counts."))
	case chartRows >= minChartRows:
		frame.AddUpTo(chartRows, "chart", content.drawChart)
	}
	frame.Add("tools", func(width, height int) []string { return layout.Abridge(tools, width, height) })
	return frame
}

// prose is a panel with one text.
func prose(ink theme.Ink, text string) layout.DrawFunc {
	return func(width, height int) []string { return layout.Abridge(layout.Wrap(ink, text, width), width, height) }
}

// measuredRates samples the tokens at even steps up to the playhead, so that its cost does not grow with the stream.
func (s Scene) measuredRates(samples int) rates {
	end := max(s.End(), s.Now)
	received := []point{{}}
	for i := 1; i <= samples; i++ {
		at := min(s.Now, time.Duration(float64(end)*float64(i)/float64(samples)))
		before, after := received[len(received)-1].Y, float64(s.TokensBy(at))
		received = append(received, point{X: units.Ms(at), Y: before}, point{X: units.Ms(at), Y: after})
	}
	return rates{
		cardFigures: s.cardFigures(),
		explanation: s.explanation,
		received:    received,
		limit:       point{X: units.Ms(end), Y: float64(s.TokensBy(s.End()))},
	}
}

func projectedRates(whatIf probe.WhatIf) rates {
	const sentence = "What if: %s tokens after %s, at the same pace. End-to-end is %.0f%% of decode."
	tokens, wait := whatIf.Window.Total, whatIf.Metrics.TTFT
	end := point{X: whatIf.Metrics.E2E.Value, Y: tokens.Value}
	text := fmt.Sprintf(sentence, format.Count(tokens), format.Time(wait), whatIf.E2EPercent)
	return rates{
		cardFigures: cardFigures{Metrics: whatIf.Metrics, window: whatIf.Window, output: tokens},
		explanation: prose(theme.Warn, text),
		received:    []point{{}, {X: wait.Value}, {X: wait.Value, Y: 1}, end},
		limit:       end,
	}
}

func (r rates) drawChart(width, height int) []string {
	plot := chart{limit: r.limit, xLabel: secondsLabel, curves: []curve{{points: r.received, ink: theme.Faint}}}
	if r.E2ERate.Known {
		r.addEndToEndLine(&plot)
	}
	if r.DecodeRate.Known {
		r.addDecodeLine(&plot)
	}
	title := heading("Tokens received", "each line's slope is a rate", width)
	return append([]string{title}, layout.Fill(plot.draw(width, height-1), height-1)...)
}

// The two lines' labels are at different shares of their lengths, so that they do not compete for the same place.
const endToEndLabelAt, decodeLabelAt = 0.68, 0.4

// addEndToEndLine draws from the request to the last token.
func (r rates) addEndToEndLine(plot *chart) {
	start, end := point{}, point{X: r.E2E.Value, Y: r.window.Total.Value}
	plot.extendTo(point{Y: end.Y})
	plot.curves = append(plot.curves, curve{points: []point{start, end}, ink: theme.EndToEnd, dashed: true})
	label := marker{
		at:       between(start, end, endToEndLabelAt),
		text:     "end-to-end " + format.Rate(r.E2ERate),
		ink:      theme.EndToEnd,
		textLeft: true,
	}
	plot.markers = append(plot.markers, marker{at: start, glyph: '●', ink: theme.EndToEnd}, label)
}

// addDecodeLine draws from the first token of the decode window to the last.
func (r rates) addDecodeLine(plot *chart) {
	const lateStart = 0.6 // of the time axis; a line that starts later has no room for a label on its right

	// With hidden reasoning, the window's tokens come on top of any summary of the reasoning that was streamed.
	base := 0.0
	if r.window.Hidden {
		base = max(0, r.received[len(r.received)-1].Y-r.window.Tokens.Value)
	}
	start := point{X: r.window.Start, Y: base + 1}
	end := point{X: r.window.Start + r.window.Span.Value, Y: base + r.window.Tokens.Value}
	plot.extendTo(point{Y: end.Y})
	plot.curves = append(plot.curves, curve{points: []point{start, end}, ink: theme.Decode})
	label := marker{
		at:       between(start, end, decodeLabelAt),
		text:     "decode " + format.Rate(r.DecodeRate),
		ink:      theme.Decode,
		textLeft: start.X > lateStart*plot.limit.X,
	}
	plot.markers = append(plot.markers, marker{at: start, glyph: '●', ink: theme.Decode}, label)
}

// between is the point at a share of the way from one point to another.
func between(from, to point, share float64) point {
	return point{X: from.X + share*(to.X-from.X), Y: from.Y + share*(to.Y-from.Y)}
}
