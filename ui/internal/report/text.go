// Package report writes results for a file or a pipe: text, CSV and HTML.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/probe/units"
	"tokbeat/replay/calibrate"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// width fits a bug report and a default terminal.
const width = 80

const gapRows = 2

// plain joins blocks with blank lines, and drops colour and trailing space.
func plain(blocks ...[]string) string {
	var text strings.Builder
	for _, block := range blocks {
		for len(block) > 0 && block[len(block)-1] == "" {
			block = block[:len(block)-1]
		}
		if len(block) > 0 && text.Len() > 0 {
			text.WriteByte('\n')
		}
		for _, line := range block {
			text.WriteString(strings.TrimRight(ansi.Strip(line), " ") + "\n")
		}
	}
	return text.String()
}

// facts lines up names and wrapped values, and skips a pair whose value is empty.
func facts(pairs ...[2]string) (lines []string) {
	longest := 0
	for _, pair := range pairs {
		longest = max(longest, layout.Width(pair[0]))
	}
	for _, pair := range pairs {
		if pair[1] != "" {
			lines = append(lines, layout.Hang(layout.Fit(pair[0], longest+2), theme.Plain, pair[1], width)...)
		}
	}
	return lines
}

func verdict(r *probe.Report) []string {
	v := r.Verdict()
	if v.Problem {
		return layout.Hang("✗ ", theme.Plain, v.Text, width)
	}
	return layout.Wrap(theme.Plain, v.Text, width)
}

// Summary is what stays in the terminal after the screen closes.
func Summary(r *probe.Report) string {
	return plain(slices.Concat(panel.Cards(panel.WholeStreamScene(r), width), verdict(r)))
}

// Line is a stream in one line.
func Line(r *probe.Report) string {
	m := r.Metrics
	return theme.Safe(fmt.Sprintf("%s  TTFT %s  N %s  decode %s  end-to-end %s  %s",
		format.Title("", r), format.Time(m.TTFT), format.Count(r.Tokens.Output), format.Rate(m.DecodeRate), format.Rate(m.E2ERate), r.Verdict().Text))
}

// Text is the whole report of one stream.
func Text(name string, r *probe.Report) string {
	scene := panel.WholeStreamScene(r)
	blocks := [][]string{
		append([]string{"tokbeat  " + format.Title(name, r)}, facts(pairs(format.StreamFacts(r))...)...),
		slices.Concat(panel.Cards(scene, width), panel.Explanation(r, width)),
		verdict(r),
		panel.Findings(r.Findings, width),
		panel.Timeline(scene, width, min(r.Gaps.N, gapRows)),
	}
	if r.Gaps.N > 0 {
		columns := panel.ITLColumns(r.ITL, r.Gaps)
		blocks = append(blocks, panel.Histogram("ITL ms", width, 10, columns...), panel.Percentiles(columns...))
	}
	blocks = append(blocks, append([]string{layout.Rule("Clocks", "", width)}, facts(pairs(format.TimeFacts(r))...)...))
	if len(r.Wait) > 1 {
		blocks = append(blocks, panel.WaitBar(r, width))
	}
	blocks = append(blocks, append(panel.Ledger(r, width), fmt.Sprintf("%s: %d multi-token, %d empty reasoning; %s.",
		units.Count(r.Counts.Events, "event"), r.Counts.MultiTokenEvents, r.Counts.EmptyReasoningEvents, units.Count(r.Counts.ToolCalls, "tool call"))))
	if r.Metrics.DecodeRate.Known {
		blocks = append(blocks, panel.Tools(r, width), formulas(r))
	}
	if len(r.Remarks) > 0 {
		blocks = append(blocks, panel.Remarks(r, width))
	}
	return plain(append(blocks, excerpt("Reasoning", r.Reasoning), excerpt("Answer", r.Answer))...)
}

func formulas(r *probe.Report) []string {
	var pairs [][2]string
	for _, tool := range r.Tools {
		pairs = append(pairs, [2]string{tool.ID, tool.Formula})
	}
	return facts(pairs...)
}

func excerpt(title, text string) []string {
	const longest = 4000
	if text == "" {
		return nil
	}
	remark := ""
	if len(text) > longest {
		text, remark = format.Shorten(text, longest), "the start; --json has it all"
	}
	return append([]string{layout.Rule(title, remark, width)}, layout.Wrap(theme.Plain, text, width)...)
}

// Comparison is the report of compare.
func Comparison(c study.Comparison, names [2]string) string {
	return plain([]string{"tokbeat  compare"}, panel.Comparison(c, names, width))
}

// Waits is the report of ttft.
func Waits(s study.WaitStudy) string {
	cost := func(d probe.Distribution) string {
		if d.N == 0 {
			return "unknown: the series stopped too soon"
		}
		return fmt.Sprintf("%s  (%s to %s, n=%d)", units.Time(d.P50), units.Time(d.Min), units.Time(d.Max), d.N)
	}
	cache := "none found; a repeat saves " + cost(s.CacheSaving)
	if s.CacheFound {
		cache = "found; a repeat saves " + cost(s.CacheSaving)
	}
	cold := cost(s.ColdStart)
	if s.ColdStart.N > 0 && s.ColdStart.Min <= s.ColdStart.Max-s.ColdStart.Min {
		cold = fmt.Sprintf("none beyond the noise (n=%d)", s.ColdStart.N)
	}
	rows := [][]string{{"round", "condition", "prompt tokens", "cached", "connection", "TTFT"}}
	for _, t := range s.Trials {
		rows = append(rows, []string{fmt.Sprint(t.Round), t.Condition, format.Count(t.PromptTokens), format.Count(t.Cached), units.Time(t.Setup), format.Time(t.TTFT)})
	}
	return plain(
		append([]string{"tokbeat  ttft"}, facts([2]string{"url", s.URL}, [2]string{"model", s.Model}, [2]string{"stopped", s.Failure})...),
		append([]string{layout.Rule("What each part costs", "median (range)", width)}, facts(
			[2]string{"a new connection", cost(s.Connection)}, [2]string{"cold start", cold}, [2]string{"prefix cache", cache},
			[2]string{"1,000 prompt tokens", cost(s.PerThousand)}, [2]string{"the shortest prompt, warm", cost(s.Shortest)})...),
		layout.Wrap(theme.Plain, "The cold start is the one first request against each warm one of its length. It is cold only if the server was idle, and no other figure uses it.", width),
		panel.WaitPlot(s, width), layout.Table("rlrrrr", rows...))
}

// Calibration is the report of calibrate.
func Calibration(result calibrate.Result) string {
	describe := func(title string, p calibrate.Path) []string {
		return slices.Concat([]string{layout.Rule(title, string(p.Clock)+" clock", width)},
			panel.Percentiles(panel.Column{Name: "gap error, µs", Distribution: micros(p.GapError)}, panel.Column{Name: "delay, µs", Distribution: micros(p.Delay)}),
			[]string{fmt.Sprintf("Of %d events, %d were merged with the one before and %d held over 5 ms.", p.Events, p.Merged, p.Held)})
	}
	blocks := [][]string{
		{"tokbeat  calibrate", "Measured gaps against the sender's own log. No model is involved."},
		describe("Direct, on loopback", result.Direct),
	}
	if via := result.Via; via != nil {
		blocks = append(blocks, describe("Through the proxy", *via),
			layout.Wrap(theme.Plain, fmt.Sprintf("%s adds %s at the median.", via.URL, format.Time(result.Added)), width),
			panel.Findings(via.Findings, width))
	}
	return plain(blocks...)
}

func micros(d probe.Distribution) probe.Distribution {
	samples := make([]float64, len(d.Samples))
	for i, ms := range d.Samples {
		samples[i] = 1000 * ms
	}
	return probe.Summarise(samples)
}

func pairs(facts format.Facts) (pairs [][2]string) {
	for _, f := range facts {
		pairs = append(pairs, [2]string{f.Name, f.Value})
	}
	return pairs
}
