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
	cards := panel.WholeStreamScene(r).Cards(width, panel.CardsHeight)
	return joinBlocks(slices.Concat(cards, verdict(r), listFacts(format.IDFacts(r))), marks(r))
}

// Line is a stream in one line, which ends in the id that its server is likeliest to know it by.
func Line(r *probe.Report) string {
	metrics, id := r.Metrics, ""
	if ids := format.IDFacts(r); len(ids) > 0 {
		id = "  " + ids[0].Value
	}
	return theme.Safe(fmt.Sprintf("%s  TTFT %s  N %s  decode %s  end-to-end %s  %s%s",
		format.Title("", r), format.Time(metrics.TTFT), format.Count(r.TrustedOutput()),
		format.Rate(metrics.DecodeRate), format.Rate(metrics.E2ERate), r.Verdict().Text, id))
}

// Text is the whole report of one stream. Its first line is the verdict.
func Text(name string, r *probe.Report) string {
	const maxGapRows, histogramRows = 2, 10
	scene := panel.WholeStreamScene(r)
	blocks := [][]string{
		verdict(r),
		titled(format.Title(name, r), format.StreamFacts(r)),
		slices.Concat(scene.Cards(width, panel.CardsHeight), panel.Explanation(r, width)),
		panel.Findings(r, width),
		scene.Timeline(width, scene.TimelineFixedRows()+min(r.Gaps.N, maxGapRows)),
		marks(r),
	}
	if r.Gaps.N > 0 {
		histogram := panel.Histogram("ITL ms", width, histogramRows, panel.DistinctITLSeries(r.ITL, r.Gaps)...)
		blocks = append(blocks, histogram, panel.Percentiles(panel.ITLSeries(r.ITL, r.Gaps)...))
	}
	blocks = append(blocks, clocks(r)...)
	blocks = append(blocks, append(panel.Ledger(r, width, layout.Table), eventCounts(r.Counts)))
	if r.Metrics.DecodeRate.Known {
		blocks = append(blocks, panel.Tools(r, width, layout.Table), toolFormulas(r))
	}
	blocks = append(blocks, panel.Remarks(r, width))
	return joinBlocks(append(blocks, replyExcerpts(r)...)...)
}

func marks(r *probe.Report) []string {
	if len(r.Marks) == 0 {
		return nil
	}
	return section("Marks", "", listFacts(format.MarkFacts(r)))
}

// clocks draws the parts of TTFT as a bar if enough of it is explained to be seen there, and otherwise lists them.
func clocks(r *probe.Report) (blocks [][]string) {
	facts := format.TimeFacts(r)
	if panel.HasWaitBar(r) {
		return [][]string{section("Clocks", "", listFacts(facts)), panel.WaitBar(r, width)}
	}
	return [][]string{section("Clocks", "", listFacts(append(facts, format.WaitFact(r))))}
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
