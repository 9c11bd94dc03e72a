package report

import (
	"fmt"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// Summary is what stays in the terminal after the screen closes.
func Summary(r *probe.Report) string {
	return joinBlocks(slices.Concat(panel.WholeStreamScene(r).Cards(width, panel.CardsHeight), verdict(r)))
}

// Line is a stream in one line.
func Line(r *probe.Report) string {
	metrics := r.Metrics
	return theme.Safe(fmt.Sprintf("%s  TTFT %s  N %s  decode %s  end-to-end %s  %s",
		format.Title("", r), format.Time(metrics.TTFT), format.Count(r.Tokens.Output),
		format.Rate(metrics.DecodeRate), format.Rate(metrics.E2ERate), r.Verdict().Text))
}

// Text is the whole report of one stream.
func Text(name string, r *probe.Report) string {
	const maxGapRows, histogramRows = 2, 10
	scene := panel.WholeStreamScene(r)
	blocks := [][]string{
		titled(format.Title(name, r), format.StreamFacts(r)),
		slices.Concat(scene.Cards(width, panel.CardsHeight), panel.Explanation(r, width)),
		verdict(r),
		panel.Findings(r, width),
		scene.Timeline(width, panel.TimelineFixedRows+min(r.Gaps.N, maxGapRows)),
	}
	if r.Gaps.N > 0 {
		series := panel.ITLSeries(r.ITL, r.Gaps)
		histogram := panel.Histogram("ITL ms", width, histogramRows, series...)
		blocks = append(blocks, histogram, panel.Percentiles(series...))
	}
	blocks = append(blocks, section("Clocks", "", listFacts(format.TimeFacts(r))))
	if len(r.Wait) > 1 {
		blocks = append(blocks, panel.WaitBar(r, width))
	}
	blocks = append(blocks, append(panel.Ledger(r, width, layout.Table), eventCounts(r.Counts)))
	if r.Metrics.DecodeRate.Known {
		blocks = append(blocks, panel.Tools(r, width, layout.Table), toolFormulas(r))
	}
	blocks = append(blocks, panel.Remarks(r, width), excerpt("Reasoning", r.Reasoning), excerpt("Answer", r.Answer))
	return joinBlocks(blocks...)
}

func verdict(r *probe.Report) []string {
	verdict := r.Verdict()
	if verdict.Problem {
		return layout.Hang("✗ ", theme.Plain, verdict.Text, width)
	}
	return paragraph(verdict.Text)
}

func eventCounts(counts probe.Counts) string {
	events, toolCalls := units.Count(counts.Events, "event"), units.Count(counts.ToolCalls, "tool call")
	return fmt.Sprintf("%s: %d multi-token, %d empty reasoning; %s.",
		events, counts.MultiTokenEvents, counts.EmptyReasoningEvents, toolCalls)
}

func toolFormulas(r *probe.Report) []string {
	var formulas format.Facts
	for _, tool := range r.Tools {
		formulas.Add(tool.ID, tool.Formula)
	}
	return listFacts(formulas)
}

// excerpt is a section with the start of a text, or nothing if the text is empty.
func excerpt(title, text string) []string {
	const maxBytes = 4000
	if text == "" {
		return nil
	}
	remark := ""
	if len(text) > maxBytes {
		remark = "the start; --json has it all"
	}
	return section(title, remark, paragraph(format.Shorten(text, maxBytes)))
}
