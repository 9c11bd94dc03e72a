package panel

import (
	"fmt"
	"slices"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// totalsLine has the token totals, and as many medians as fit if they are wanted. It starts with a warning if a
// server's clock timed any stream, since the list has no column for the clock.
func totalsLine(r *probe.CollectionReport, withMedians bool, width int) string {
	line := theme.Strong.Paint("Totals")
	add := func(label string, figure probe.Figure, write func(probe.Figure) string) {
		if figure.Caveat != "" && !figure.Estimated { // The sum leaves some streams out.
			label += "≥"
		}
		if figure.Known {
			line = appendIfFits(line, "  "+labelled(label, write(figure)), width)
		}
	}
	if _, atServer := format.CountByClock(r.Rows); atServer > 0 {
		warning := fmt.Sprintf("! %d timed %s", atServer, format.ShortMeasuredAt(probe.ClockServer))
		line = appendIfFits(line, "  "+theme.Warn.Paint(warning), width)
	}
	add("in ", r.Input, format.Count)
	add("cached ", r.Cached, format.Count)
	if add("out ", r.Output, format.CountWithSource); withMedians {
		add("p50 TTFT ", r.TTFT.Median(), format.Time)
		add("p50 decode ", r.DecodeRate.Median(), format.Rate)
		add("max gap ", r.Gaps.Largest(), format.Time)
	}
	return line
}

// The heights at which the totals gain percentiles, and then histograms.
const percentilesHeight, histogramsHeight = 5, 13

// totals is the panel with the token totals, and as much of the distributions as there is room for.
func (s ListScene) totals(width, height int) []string {
	r := s.CollectionReport
	lines := []string{totalsLine(r, height < percentilesHeight, width)}
	if height >= percentilesHeight {
		lines = append(lines, collectionPercentiles(r, width)...)
	}
	if height >= histogramsHeight {
		lines = append(lines, collectionHistograms(r, width, height-len(lines))...)
	}
	return lines
}

func collectionPercentiles(r *probe.CollectionReport, width int) []string {
	return percentilesIn(layout.TableWithin(width),
		Series{Name: format.EstimateMark(r.TTFT.Estimated) + "TTFT ms", Distribution: r.TTFT},
		Series{Name: "gaps ms", Distribution: r.Gaps},
		Series{
			Name: format.EstimateMark(r.DecodeRate.Estimated) + "decode/s", Distribution: r.DecodeRate,
			IsStreamRate: true,
		},
	)
}

// collectionHistograms starts with a blank line.
func collectionHistograms(r *probe.CollectionReport, width, height int) []string {
	frame := layout.NewFrame(width, height)
	frame.Skip(1)
	frame.AddRow(height-1,
		layout.Column{Name: "ttft", Width: width / 2, Draw: histogramPanel("TTFT ms",
			Series{Name: "per stream", Ink: theme.Decode, Distribution: r.TTFT})},
		layout.Column{Name: "gaps", Draw: histogramPanel("gaps ms",
			Series{Name: "per chunk", Ink: theme.Multi, Distribution: r.Gaps})},
	)
	return frame.Lines
}

// CollectionTotals gives each total with its source and caveat, or why it is unknown, and then the distributions.
// It is for a page that scrolls, and passes the height if the histograms need that.
func CollectionTotals(r *probe.CollectionReport, width, height int) (lines []string) {
	const nameWidth, leastRows, mostRows = 15, 10, 18
	for _, fact := range format.CollectionTotals(r) {
		name := theme.Faint.Paint(layout.Fit(fact.Name, nameWidth))
		lines = append(lines, layout.Hang(name, theme.Plain, fact.Value, width)...)
	}
	lines = slices.Concat(lines, []string{""}, collectionPercentiles(r, width))
	return append(lines, collectionHistograms(r, width, min(max(height-len(lines), leastRows), mostRows))...)
}
