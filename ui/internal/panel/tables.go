package panel

import (
	"slices"
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// Ledger sets the server's token counts beside the estimate, the events and the reads.
func Ledger(r *probe.Report, width int, table layout.TableFunc) []string {
	tokens := r.Tokens
	names := []string{"input", "cached", "output", "reasoning", "estimate", "output events", "reads"}
	values := []string{
		format.Count(tokens.Input),
		format.Count(tokens.Cached),
		format.CountWithSource(tokens.Output),
		format.Count(tokens.Reasoning),
		format.Count(tokens.Estimate),
		strconv.Itoa(r.Counts.OutputEvents),
		format.Count(r.Reads()),
	}
	legend := format.Dash + " not reported · estimate by " + tokens.Estimate.Tokenizer
	return slices.Concat(
		[]string{heading("Tokens", legend, width)},
		table("rrrrrrr", names, values),
		layout.Wrap(theme.Plain, tokens.Explanation, width),
	)
}

func (s Scene) ledger(width, height int) []string {
	return layout.Abridge(Ledger(s.Judged(), width, layout.TableWithin(width)), width, height)
}

// Tools is what each well-known tool would print for the stream.
func Tools(r *probe.Report, width int, table layout.TableFunc) []string {
	const widthForVersions, widthForFormulas = 74, 126
	align := "lrrrrl"
	if width >= widthForFormulas {
		align += "l"
	}
	names := []string{"tool", "TTFT", "ITL", "TPOT", "tok/s", "what sets it apart", "formula"}
	rows := [][]string{names[:len(align)]}
	for _, tool := range r.Tools {
		name := tool.ID
		if width >= widthForVersions {
			name += theme.Faint.Paint(" " + tool.Version)
		}
		row := []string{name, format.Number(tool.TTFT), format.Number(tool.ITL), format.Number(tool.TPOT)}
		row = append(row, format.BareRate(tool.Rate), tool.Differs, theme.Faint.Paint(tool.Formula))
		rows = append(rows, row[:len(align)])
	}
	title := heading("What other tools would print", "ms · ~ estimated · – not printed", width)
	return append([]string{title}, table(align, rows...)...)
}

// Percentiles is a table with a row for each series. The series need not share a unit.
func Percentiles(all ...Series) []string { return percentilesIn(layout.Table, all...) }

func percentilesIn(table layout.TableFunc, all ...Series) []string {
	rows := [][]string{{"", "n", "min", "mean", "p50", "p90", "p95", "p99", "max"}}
	for _, s := range all {
		row := []string{s.Name, strconv.Itoa(s.N)}
		for _, value := range []float64{s.Min, s.Mean, s.P50, s.P90, s.P95, s.P99, s.Max} {
			row = append(row, s.write(value))
		}
		rows = append(rows, row)
	}
	return table("lrrrrrrrr", rows...)
}

// write gives one of the series' statistics with no unit, or a dash if it has no samples.
func (s Series) write(value float64) string {
	switch {
	case s.N == 0:
		return format.Dash
	case s.IsStreamRate:
		return units.StreamRate(value, false)
	}
	return units.Number(value)
}
