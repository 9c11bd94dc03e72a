package panel

import (
	"fmt"
	"math"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/theme"
)

// WhatIf asks for the figures of a reply with another length or wait. Each field is a number of doublings, so the zero
// value is the reply as it was.
type WhatIf struct{ Length, Wait int }

// RatesView draws tokens over time, with the two lines whose slopes are the two rates. A what-if keeps every panel in
// its place, since a chart of another height would have other slopes.
// The view adds the table of other tools' figures if showTools is set, or if it is tall.
func RatesView(s Scene, whatIf WhatIf, showTools bool, width, height int) *layout.Frame {
	const heightForTools, minChartRows = 34, 6
	frame, digitSize := layout.NewFrame(width, height), digitSizeFor(width, height)
	measured := plot.Measured(s.EventIndex, s.SoFar, s.Now, dotsPerColumn*width)
	cards, explanation := s.cardFigures(), layout.DrawFunc(s.explanation)
	chart, legend := newRatesChart(measured, digitSize > 1), "each line's slope is a rate"

	projected, ok := s.SoFar.WhatIf(math.Exp2(float64(whatIf.Length)), math.Exp2(float64(whatIf.Wait)))
	if ok && whatIf != (WhatIf{}) {
		cards = cardFigures{
			Metrics: projected.Metrics, clock: cards.clock, window: projected.Window, output: projected.Window.Total,
		}
		explanation, legend = s.explainWhatIf(projected), "what if · the same slope is still the same rate"
		chart.addAll(plot.Projected(projected))
		chart.addGhost(measured)
	} else {
		chart.addReceived(measured)
		chart.addAll(measured)
	}

	cards.digitSize = digitSize
	frame.Add("cards", cards.drawCards)
	frame.Margin = 1
	frame.Add("explanation", explanation)
	var tools []string
	if showTools || height >= heightForTools {
		tools = Tools(s.SoFar, frame.FreeWidth(), layout.TableWithin(frame.FreeWidth()))
	}
	switch chartRows := frame.FreeRows() - len(tools); {
	case !s.Report.Timed():
		frame.Add("chart", prose(theme.Faint, "With no times there is no chart. The Text view has the counts."))
	case s.Report.Counts.OutputEvents > 0 && !s.Report.Tokens.Output.Known:
		frame.Add("chart", prose(theme.Faint, "With no count of tokens there is no chart. The Live view has the gaps."))
	case chartRows >= minChartRows:
		frame.AddUpTo(chartRows, "chart", func(width, height int) []string {
			title := heading("Tokens received", legend, width)
			return append([]string{title}, layout.Fill(chart.draw(width, height-1), height-1)...)
		})
	}
	frame.Add("tools", func(width, height int) []string { return layout.Abridge(tools, width, height) })
	return frame
}

// digitSizeFor is the size of the large type that leaves the chart enough of a view, or 0 if none does.
func digitSizeFor(width, height int) int {
	switch {
	case width >= 150 && height >= 42:
		return 2
	case width >= widthForCards && height >= 25:
		return 1
	}
	return 0
}

// prose is a panel with one text.
func prose(ink theme.Ink, text string) layout.DrawFunc {
	return func(width, height int) []string { return layout.Abridge(layout.Wrap(ink, text, width), width, height) }
}

// explainWhatIf takes as many rows as the explanation of the measured rates.
func (s Scene) explainWhatIf(whatIf probe.WhatIf) layout.DrawFunc {
	tokens := format.Count(whatIf.Window.Tokens)
	wait, share := units.Time(whatIf.Window.Start), units.Percent(whatIf.E2EPercent/100)
	text := fmt.Sprintf("What if: %s tokens after %s. End-to-end would be %s of decode.", tokens, wait, share)
	if hidden := format.HiddenTokens(whatIf.Window); hidden != "" {
		text = fmt.Sprintf("What if: %s + %s, %s wait: end-to-end %s of decode.", tokens, hidden, wait, share)
	}
	return func(width, height int) []string {
		lines := layout.Wrap(theme.Warn, text, width)
		for _, caveat := range format.Caveats(whatIf.Metrics) {
			lines = append(lines, warning(theme.Warn, caveat, width)...)
		}
		rows := len(s.explanation(width, height))
		return layout.Fill(layout.Abridge(lines, width, rows), rows)
	}
}
