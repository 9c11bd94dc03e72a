package panel

import (
	"fmt"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A reading is the numbers on the three cards, measured or supposed.
type reading struct {
	probe.Metrics
	window     probe.Window
	output     probe.Figure
	serverTPOT probe.Figure
	waiting    string // the running clock, until the first token
}

func (s Scene) reading() reading {
	r := s.Figures
	read := reading{Metrics: r.Metrics, window: r.Window, output: r.Tokens.Output, serverTPOT: r.Server.TPOT}
	if r.Counts.OutputEvents == 0 && s.running() && r.Timed() && r.Origin != probe.OriginUnknown {
		read.waiting = units.Duration(s.Now)
	}
	return read
}

const (
	widthForCards  = 76
	widthForLedger = 116
)

// Cards are the wait and both rates, each with its formula and the numbers put in.
func Cards(s Scene, width int) []string { return s.reading().cards(s.Figures, width) }

func (r reading) cards(ledger *probe.Report, width int) []string {
	cards := []layout.Box{r.waitCard(), r.decodeCard(), r.endToEndCard()}
	if width < widthForCards {
		return layout.Indent(" ", []string{
			cards[0].Lines[0] + "  " + cards[0].Lines[2],
			theme.Decode.Paint("Decode     ") + theme.Strong.Paint(format.Rate(r.DecodeRate)) + "  " + cards[1].Lines[2],
			theme.EndToEnd.Paint("End-to-end ") + theme.Strong.Paint(format.Rate(r.E2ERate)) + "  " + cards[2].Lines[2],
		})
	}
	if width >= widthForLedger && ledger != nil {
		cards = append(cards, ledgerCard(ledger))
	}
	return layout.BoxRow(width, cards...)
}

func named(name, value string) string { return theme.Faint.Paint(name) + value }

func (r reading) waitCard() layout.Box {
	ttft := theme.Strong.Paint(format.Time(r.TTFT))
	if r.waiting != "" {
		ttft = theme.Warn.Paint(r.waiting + " …")
	}
	c := layout.Box{Ink: theme.Strong, Title: "Wait", Weight: 23, Lines: []string{
		named("TTFT  ", ttft), named("E2E   ", format.Time(r.E2E)), named("N     ", format.CountWithSource(r.output)),
	}}
	if r.FirstAnswer.Known && r.FirstAnswer.Value != r.TTFT.Value {
		c.Remark = "answer " + format.Time(r.FirstAnswer)
	}
	return c
}

func (r reading) decodeCard() layout.Box {
	c := layout.Box{Ink: theme.Decode, Title: "Decode rate, at client", Weight: 30, Lines: []string{
		theme.Decode.Paint(theme.Strong.Paint(format.Rate(r.DecodeRate))),
		theme.Faint.Paint("(N−1) / (last − first)"),
		theme.Faint.Paint("unknown"),
	}}
	if r.DecodeRate.Known {
		separator := "  "
		if r.DecodeRate.Caveat != "" {
			separator = theme.Warn.Paint("! ")
		}
		c.Lines[0] += separator + named("TPOT ", format.Time(r.TPOT))
		c.Lines[2] = format.DecodeFormula(r.window)
		if r.window.Hidden || r.window.Tokens.Value != r.window.Total.Value {
			c.Lines[2] += theme.Faint.Paint(" visible")
		}
	}
	if r.serverTPOT.Known {
		c.Remark = named("server's TPOT ", format.Time(r.serverTPOT))
	}
	return c
}

func (r reading) endToEndCard() layout.Box {
	c := layout.Box{Ink: theme.EndToEnd, Title: "End-to-end, at client", Weight: 27, Lines: []string{
		theme.EndToEnd.Paint(theme.Strong.Paint(format.Rate(r.E2ERate))),
		theme.Faint.Paint("N / (last − sent)"),
		theme.Faint.Paint("unknown"),
	}}
	if r.E2ERate.Known {
		c.Lines[2] = format.EndToEndFormula(r.window, r.E2E)
	}
	return c
}

func ledgerCard(r *probe.Report) layout.Box {
	t := r.Tokens
	pair := func(leftName, left, rightName, right string) string {
		return layout.Fit(named(leftName, left), 16) + named(rightName, right)
	}
	return layout.Box{Ink: theme.Strong, Title: "Tokens", Weight: 36, Lines: []string{
		pair("input    ", format.Count(t.Input), "cached     ", format.Count(t.Cached)),
		pair("output   ", format.Count(t.Output), "reasoning  ", format.Count(t.Reasoning)),
		pair("estimate ", format.Count(t.Estimate), "in chunks  ", fmt.Sprint(r.Counts.OutputEvents)),
	}}
}

// Explanation says why the rates differ or are unknown, and what to doubt about them.
func Explanation(r *probe.Report, width int) []string {
	m := r.Metrics
	why := r.Why
	switch {
	case why != "" || r.Ending.Kind == probe.Streaming:
	case m.DecodeRate.Known:
		why = "The end-to-end rate is unknown: " + m.E2ERate.Reason + "."
	case m.E2ERate.Known:
		why = "The decode rate is unknown: " + m.DecodeRate.Reason + "."
	default:
		why = "Both rates are unknown: " + m.DecodeRate.Reason + "."
	}
	lines := layout.Wrap(theme.Plain, why, width)
	for _, caveat := range format.Caveats(m) {
		lines = append(lines, layout.Hang(theme.Warn.Paint("! "), theme.Warn, caveat, width)...)
	}
	return lines
}

// Ledger sets the server's token counts beside the estimate, the events and the reads.
func Ledger(r *probe.Report, width int) []string {
	t := r.Tokens
	lines := layout.Table("rrrrrrr",
		[]string{"input", "cached", "output", "reasoning", "estimate", "output events", "reads"},
		[]string{format.Count(t.Input), format.Count(t.Cached), format.CountWithSource(t.Output), format.Count(t.Reasoning), format.Count(t.Estimate), fmt.Sprint(r.Counts.OutputEvents), fmt.Sprint(r.Counts.Reads)},
	)
	heading := layout.Rule("Tokens", theme.Faint.Paint(format.Dash+" not reported · estimate by "+t.Estimate.Tokenizer), width)
	return slices.Concat([]string{heading}, lines, layout.Wrap(theme.Plain, t.Explanation, width))
}

// Verdict is the stream in one line. The number of findings follows if it fits the width whole.
func Verdict(s Scene, width int) string {
	verdict := s.Figures.Verdict()
	if last, spoke := s.LastOutputBy(s.Now); !verdict.Problem && s.running() && s.Figures.Ending.Finish == "" {
		switch silence := units.Ms(s.Now - last); {
		case !spoke:
			return theme.Faint.Paint("… Waiting for the first token.")
		case silence > 200 && s.Report.GapSize(silence) == 2:
			return theme.Warn.Paint("… Nothing for " + units.Time(silence) + ".")
		}
	}
	more := ""
	if n := len(s.Figures.Findings); n > 1 || n == 1 && !verdict.Problem {
		more = theme.Faint.Paint("  " + units.Count(n, "finding"))
	}
	sentence := theme.Safe(verdict.Text)
	if layout.Width("✓ "+sentence+more) > width {
		more = ""
	}
	switch verdict.Kind {
	case probe.VerdictProblem:
		return theme.Bad.Paint("✗ "+sentence) + more
	case probe.VerdictUneven:
		return theme.Warn.Paint("≈ "+sentence) + more
	case probe.VerdictSmooth:
		return theme.Good.Paint("✓ "+sentence) + more
	}
	return theme.Faint.Paint("? "+sentence) + more
}
