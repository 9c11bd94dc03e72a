package panel

import (
	"math"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// phaseStyles is keyed by the names that phases have in a JSON report.
var phaseStyles = map[string]struct {
	glyph string
	ink   theme.Ink
}{
	"DNS":         {"▒", theme.Decode},
	"connect":     {"█", theme.Decode},
	"TLS":         {"▓", theme.Answer},
	"model load":  {"▚", theme.Reasoning},
	"queue":       {"▄", theme.Warn},
	"prefill":     {"▀", theme.Good},
	"unexplained": {"░", theme.Faint},
}

// WaitBar draws TTFT as one bar of its phases, over a legend.
// A stacked barchart would tell the phases apart only by colour, and here each has a glyph of its own.
func WaitBar(r *probe.Report, width int) []string {
	total := 0.0
	for _, phase := range r.Wait {
		total += phase.Ms
	}
	bar, elapsed, drawn := "", 0.0, 0
	for _, phase := range r.Wait {
		elapsed += phase.Ms
		end := int(math.Round(elapsed / total * float64(width)))
		style := phaseStyles[phase.Name]
		bar += style.ink.Paint(layout.Repeat(style.glyph, end-drawn))
		drawn = end
	}
	title := layout.Rule("Wait for the first token", format.OrReason(r.Metrics.TTFT, format.Time), width)
	return append([]string{title, bar}, phaseLegend(r.Wait, width)...)
}

// phaseLegend breaks lines only between phases. With no phases it is one blank line, so that the panels below it do not
// move when the first token comes.
func phaseLegend(phases []probe.Phase, width int) []string {
	lines := []string{""}
	for _, phase := range phases {
		style, name := phaseStyles[phase.Name], phase.Name
		if phase.Clock == "server" {
			name = "server's " + name
		}
		entry := style.ink.Paint(style.glyph) + " " + name + " " + units.Time(phase.Ms)
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = entry
		case layout.Width(*last+"  "+entry) <= width:
			*last += "  " + entry
		default:
			lines = append(lines, entry)
		}
	}
	return lines
}

// HasWaitBar reports whether enough of TTFT is explained to be seen in a bar.
func HasWaitBar(r *probe.Report) bool {
	const visibleShare = 0.05
	explained := 0.0
	for _, phase := range format.ExplainedPhases(r) {
		explained += phase.Ms
	}
	return explained > visibleShare*r.Metrics.TTFT.Value
}

// waitBar asks the whole stream whether there is a bar, so that the panels below it do not move during a replay.
func (s Scene) waitBar(width, height int) []string {
	if !HasWaitBar(s.Report) {
		return nil
	}
	return layout.Abridge(WaitBar(s.Judged(), width), width, height)
}

// conditionMarkers says how a trial is drawn, by its condition.
var conditionMarkers = map[string]marker{
	study.Cold:          {glyph: '✱', ink: theme.Bad},
	study.NewConnection: {glyph: '+', ink: theme.Warn},
	study.FreshPrompt:   {glyph: '●', ink: theme.Decode},
	study.Repeated:      {glyph: '○', ink: theme.Good},
}

// WaitPlot draws each trial's TTFT against the length of its prompt, and the line that was fitted to the fresh prompts.
func WaitPlot(s study.WaitStudy, width int) []string {
	const height, headroom = 11, 1.05
	plot := chart{xLabel: format.Compact}
	for _, trial := range slices.Backward(s.Trials) { // so that the first, which is the cold one, is on top
		mark := conditionMarkers[trial.Condition]
		mark.at = point{X: trial.PromptTokens.Value, Y: trial.TTFT.Value}
		plot.markers = append(plot.markers, mark)
		plot.extendTo(point{X: headroom * mark.at.X, Y: headroom * mark.at.Y})
	}
	if s.PerThousand.N > 0 {
		fitted := func(tokens float64) point { return point{X: tokens, Y: s.FittedWait(tokens)} }
		ends := []point{fitted(s.Trials[0].PromptTokens.Value), fitted(plot.limit.X / headroom)}
		plot.curves = []curve{{points: ends, ink: theme.Faint, dashed: true}}
	}
	return slices.Concat(
		[]string{heading("TTFT in ms, by prompt tokens", "", width)},
		plot.draw(width, height),
		[]string{"✱ cold   + new connection   ● fresh prompt   ○ exact repeat"},
	)
}
