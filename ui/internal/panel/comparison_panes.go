package panel

import (
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

const (
	// leastPaneRows are a box with one line of text, and the rates under it.
	leastPaneRows = 4
	minPaneWidth  = 14
	// A pane with so many rows has the cards in place of one line of rates, if it is wide enough for them.
	paneRowsForCards = 13
	cursorGlyph      = "▌"
)

// paneRowsWanted is a generous guess at the rows in which panes of some width would show the replies whole.
func (c ComparisonScene) paneRowsWanted(width int) (rows int) {
	const cellsPerToken, rowsBesideText = 6, 2 + CardsHeight
	for _, s := range c.Sides {
		rows = max(rows, s.TokensBy(s.End())*cellsPerToken/max(width, 1)+rowsBesideText)
	}
	return max(rows, paneRowsForCards)
}

// pane is the panel of one side's reply as far as it has been played, with its figures so far.
func (c ComparisonScene) pane(side int) layout.DrawFunc {
	return func(width, height int) []string {
		const borderRows, borderAndPadding = 2, 4
		if width < minPaneWidth || height < leastPaneRows {
			return nil
		}
		s := c.Sides[side]
		figures, state := []string{s.ratesLine(width)}, s.stateLabels()
		if width >= widthForCards && height >= paneRowsForCards {
			figures = s.Cards(width, CardsHeight)
		} else {
			state = slices.Concat(s.ttftLabels(), state, s.progressLabels())
		}
		if runs := runsRemark(c.Comparison, side); runs != "" {
			state = append(state, theme.Faint.Paint(runs))
		}
		box := layout.Box{
			Ink: theme.Strong, Title: letterAndTitle(side, c.Titles[side]), Weight: 1,
			Remark: listWithin(state, width-borderAndPadding-1),
			Lines:  s.newestText(width-borderAndPadding, height-borderRows-len(figures)),
		}
		return append(layout.BoxRow(width, box), figures...)
	}
}

// newestText is the end of what has been played of the reply, in exactly so many rows. A cursor may follow it, in the
// cell after the width.
func (s Scene) newestText(width, rows int) []string {
	s.ShowsAll, s.CleanText = false, true
	var lines []string
	hasText := false
	for _, line := range s.visibleReply(width, rows+replyHeadingRows) {
		lines, hasText = append(lines, layout.Cut(line.String(), width)), hasText || len(line) > 0
	}
	switch {
	case s.isRunning() && len(lines) > 0:
		lines[len(lines)-1] += theme.Answer.Paint(cursorGlyph)
	case !hasText:
		lines = layout.Abridge(layout.Wrap(theme.Faint, s.whyNoText(), width), width, rows)
	}
	return layout.Fill(lines, rows)
}

func (s Scene) whyNoText() string {
	switch r := s.Report; {
	case r.Counts.OutputEvents > 0:
		return "The source does not have the text."
	case r.Ending.Detail != "":
		return "No text came: " + limitForCells(r.Ending.Detail, 100)
	}
	return "No text came."
}

// ttftLabels has TTFT, unless the stream cannot have one. It counts the wait up until the first token comes.
func (s Scene) ttftLabels() []string {
	switch {
	case !s.Report.Timed() || s.Report.Origin == probe.OriginUnknown:
		return nil
	case s.Played() <= s.FirstOutput() && s.isRunning():
		return []string{labelled("TTFT ", theme.Warn.Paint(units.Duration(s.Now)+" …"))}
	}
	return []string{labelled("TTFT ", theme.Strong.Paint(format.Time(s.Report.Metrics.TTFT)))}
}

// stateLabels say what is amiss with a stream at the playhead, and what its source lacks. The most needed comes first.
func (s Scene) stateLabels() (labels []string) {
	r := s.Report
	switch {
	case !r.Timed():
		labels = append(labels, theme.Warn.Paint("no times, so it cannot play"))
	case r.Origin == probe.OriginUnknown:
		labels = append(labels, theme.Warn.Paint("request's time unknown"))
	}
	last, hasOutput := s.LastOutputBy(s.Now)
	switch silence := units.Ms(s.Now - last); {
	case !s.isRunning() && s.showsBreak():
		labels = append(labels, theme.Bad.Paint("✗ "+r.Ending.Kind))
	case s.isRunning() && hasOutput && s.SoFar.Ending.Finish == "" && r.IsLongSilence(silence):
		labels = append(labels, theme.Warn.Paint("nothing for "+units.Time(silence)))
	}
	if r.Trace.Header.Redaction != nil {
		labels = append(labels, theme.Faint.Paint("redacted"))
	}
	return labels
}

// progressLabels have E2E once the stream has ended, and its count so far.
func (s Scene) progressLabels() (labels []string) {
	if e2e := s.Report.Metrics.E2E; e2e.Known && !s.isRunning() {
		labels = append(labels, labelled("E2E ", theme.Strong.Paint(format.Time(e2e))))
	}
	if s.SoFar.Counts.OutputEvents > 0 {
		labels = append(labels, labelled("N ", format.CountWithSource(s.SoFar.TrustedOutput())))
	}
	return labels
}

// listWithin lists as many of some first labels as fit a width whole.
func listWithin(labels []string, width int) string {
	for len(labels) > 0 && layout.Width(format.List(labels...)) > width {
		labels = labels[:len(labels)-1]
	}
	return format.List(labels...)
}

// ratesLine has both rates so far. A "!" goes before one that has a caveat.
func (s Scene) ratesLine(width int) string {
	rate := func(name string, soFar, whole probe.Figure) string {
		if soFar.Known && (soFar.Caveat != "" || whole.Caveat != "") {
			return theme.Warn.Paint(" ! "+name) + theme.Strong.Paint(format.BareRate(soFar))
		}
		return labelled("  "+name, theme.Strong.Paint(format.BareRate(soFar)))
	}
	soFar, whole := s.SoFar.Metrics, s.Report.Metrics
	line, remark := "", format.ShortMeasuredAt(s.Report.Clock)
	if s.isRunning() {
		remark = strings.TrimPrefix(remark+", so far", ", ")
	}
	for _, part := range []string{
		rate("decode ", soFar.DecodeRate, whole.DecodeRate), rate("end-to-end ", soFar.E2ERate, whole.E2ERate),
		theme.Faint.Paint(" tok/s"), theme.Faint.Paint(" " + remark),
	} {
		if layout.Width(line+part) > width {
			break
		}
		line += part
	}
	return line
}
