package panel

import (
	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// VerdictLine is the verdict with the number of findings. While a stream with no problem is silent, the line says so
// instead, because the report changes only when something arrives.
func (s Scene) VerdictLine(width int) string {
	verdict := s.Judged().Verdict()
	if silence := s.describeSilence(); silence != "" && !verdict.Problem {
		return layout.Cut(silence, width)
	}
	count := ""
	if n := len(s.Judged().Findings); n > 1 || n == 1 && !verdict.Problem { // a lone problem is the verdict itself
		count = theme.Faint.Paint("  " + units.Count(n, "finding"))
	}
	return appendIfFits(markVerdict(verdict), count, width)
}

// describeSilence is "" unless the first token is awaited, or the gap since the last one has grown long.
func (s Scene) describeSilence() string {
	last, hasOutput := s.LastOutputBy(s.Now)
	switch silence := units.Ms(s.Now - last); {
	case !s.expectsOutput():
	case !hasOutput:
		return theme.Faint.Paint("… Waiting for the first token.")
	case s.Report.IsLongSilence(silence):
		return theme.Warn.Paint("… Nothing for " + units.Time(silence) + ".")
	}
	return ""
}

func markVerdict(verdict probe.Verdict) string {
	return verdictInk(verdict).Paint(format.VerdictGlyph(verdict) + " " + theme.Safe(verdict.Text))
}

func verdictInk(verdict probe.Verdict) theme.Ink {
	switch verdict.Kind {
	case probe.VerdictProblem:
		return theme.Bad
	case probe.VerdictUneven:
		return theme.Warn
	case probe.VerdictSmooth:
		return theme.Good
	}
	return theme.Faint
}

// Explanation says why the two rates differ or are unknown, and gives their caveats.
func Explanation(r *probe.Report, width int) []string {
	metrics, why := r.Metrics, r.Why
	switch {
	case why != "" || r.Ending.Kind == probe.Streaming:
	case metrics.DecodeRate.Known:
		why = "The end-to-end rate is unknown: " + metrics.E2ERate.Reason + "."
	case metrics.E2ERate.Known:
		why = "The decode rate is unknown: " + metrics.DecodeRate.Reason + "."
	default:
		why = "Both rates are unknown: " + metrics.DecodeRate.Reason + "."
	}
	lines := layout.Wrap(theme.Plain, why, width)
	for _, caveat := range format.Caveats(metrics) {
		lines = append(lines, warning(theme.Warn, caveat, width)...)
	}
	return lines
}

func (s Scene) explanation(width, height int) []string {
	lines := Explanation(s.SoFar, width)
	if caveat := s.wholeCaveat(); caveat != "" { // It goes first, since there may be room for only one line.
		lines = append(warning(theme.Warn, "overall, "+caveat, width), lines...)
	}
	return layout.Abridge(lines, width, height)
}

// wholeCaveat is that of the whole stream's decode rate, if all of it is shown and the rate so far has none.
func (s Scene) wholeCaveat() string {
	if !s.ShowsAll || s.SoFar.Metrics.DecodeRate.Caveat != "" {
		return ""
	}
	return s.Report.Metrics.DecodeRate.Caveat
}
