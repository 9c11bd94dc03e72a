package panel

import (
	"slices"
	"time"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/sparkline"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// TimelineFixedRows counts a timeline's title, its two lanes and its axis. Any further rows go to the chart of gaps.
const TimelineFixedRows = 4

// trackNameWidth is the width of the names to the left of the lanes and the chart of gaps.
const trackNameWidth = 10

// Timeline is the panel with the chunks in two lanes, and their gaps below on the same axis. It takes the whole height.
// The lanes are drawn here because ntcharts has nothing that shows kinds of event by their glyphs.
func (s Scene) Timeline(width, height int) []string {
	const minColumns = 8
	if height < TimelineFixedRows || width < trackNameWidth+minColumns {
		return nil
	}
	legend := theme.Answer.Paint("│") + " token  "
	legend += theme.Multi.Paint("█") + " multi-token  "
	legend += theme.Reasoning.Paint("○") + " empty reasoning"
	return append([]string{layout.Rule("Timeline", legend, width)}, s.tracks(width, height-TimelineFixedRows)...)
}

// tracks is the timeline without its title: the lanes of reasoning and of the answer, the gaps, and the axis.
func (s Scene) tracks(width, gapRows int) []string {
	axis := newTimeAxis(s.From, s.To, width-trackNameWidth)
	reasoning, answer := newStrip(axis.columns), newStrip(axis.columns)
	gaps := slices.Repeat([]float64{index.NoGap}, axis.columns) // the longest in each column, in milliseconds
	shown, playhead := s.Shown(), axis.column(s.Now)

	from := s.ArrivedBy(axis.from - 1)
	for column := range min(axis.columns, playhead+1) {
		to := max(from, min(shown, s.ArrivedBy(axis.lastMoment(column))))
		events := s.Summarise(from, to)
		markReasoning(reasoning, column, events)
		markAnswer(answer, column, events, to <= s.FirstOutput())
		gaps[column] = float64(events.LongestGap)
		from = to
	}

	last, hasOutput := s.LastOutputBy(s.Now)
	if hasOutput && s.expectsOutput() && s.Report.Timed() && playhead >= 0 && playhead < axis.columns {
		gaps[playhead] = max(gaps[playhead], units.Ms(s.Now-last)) // the gap that is still growing
	}
	if ending := s.Report.Ending.Kind; !s.isRunning() && ending != probe.Complete && ending != probe.UnknownEnding {
		answer.set(playhead, '✗', theme.Bad)
	}

	lanes := []string{track(theme.Reasoning, "reasoning", reasoning), track(theme.Answer, "answer", answer)}
	return append(append(lanes, s.gapChart(gaps, gapRows)...), track(theme.Plain, "", s.markedAxis(axis)))
}

func track(ink theme.Ink, name string, cells strip) string {
	return ink.Paint(layout.Fit(name, trackNameWidth)) + cells.String()
}

// markReasoning draws the most notable of the events that share a column.
func markReasoning(lane strip, column int, events index.Summary) {
	switch {
	case events.Has(index.MultiTokenReasoning):
		lane.set(column, '█', theme.Multi)
	case events.Has(index.EmptyReasoning):
		lane.set(column, '○', theme.Reasoning)
	case events.Has(index.Reasoning):
		lane.set(column, '│', theme.Reasoning)
	}
}

// markAnswer draws the most notable of the events that share a column, or a dot while the first token is awaited.
func markAnswer(lane strip, column int, events index.Summary, waiting bool) {
	switch {
	case events.Has(index.Fault):
		lane.set(column, '✗', theme.Bad)
	case events.Has(index.MultiTokenAnswer):
		lane.set(column, '█', theme.Multi)
	case events.Has(index.Answer):
		lane.set(column, '│', theme.Answer)
	case events.Has(index.Other):
		lane.set(column, '╷', theme.Faint)
	case waiting:
		lane.set(column, '·', theme.Faint)
	}
}

// gapChart draws a bar for each column's gap. A sparkline has one colour, so its cells are copied to give each bar the
// colour of its size.
func (s Scene) gapChart(gaps []float64, rows int) []string {
	const minTop = 1e-3 // milliseconds; keeps a stream whose gaps are all zero from dividing by zero
	if rows < 1 {
		return nil
	}
	longest := slices.Max(gaps)
	top := max(scale.GapAxisTop(longest, s.SoFar.Gaps), minTop)
	lowestBar := top / float64(8*rows) // an eighth of a cell

	chart := sparkline.New(len(gaps), rows, sparkline.WithNoAutoMaxValue(), sparkline.WithMaxValue(top))
	for _, gap := range gaps {
		if gap != index.NoGap {
			gap = max(gap, lowestBar) // so that a short gap differs from none
		}
		chart.Push(gap)
	}
	chart.DrawColumnsOnly()

	names := layout.Fill([]string{"gaps"}, rows)
	if longest > 0 && rows > 1 {
		names[1] = "≤" + units.Time(top)
	}
	lines := make([]string, rows)
	for row := range lines {
		bars := newStrip(len(gaps))
		for column, gap := range gaps {
			if glyph := chart.Canvas.Cell(canvas.Point{X: column, Y: row}).Rune; glyph != 0 {
				bars.set(column, glyph, gapInk(s.Report.GapSize(gap), theme.Good))
			}
		}
		lines[row] = track(theme.Faint, names[row], bars)
	}
	return lines
}

// markedAxis marks each problem, the selected event and the first token, and then round times in the room that is left.
func (s Scene) markedAxis(axis timeAxis) strip {
	const ttftLabel = "└TTFT"
	line := newStrip(axis.columns)
	inView := func(at time.Duration) bool { return at >= axis.from && at <= min(axis.to, s.Now) }
	for _, finding := range s.SoFar.Findings {
		for _, moment := range finding.Moments {
			if at := units.FromMs(moment); finding.IsProblem() && inView(at) {
				line.set(axis.column(at), '!', theme.Bad)
			}
		}
	}
	if s.Selected >= 0 && s.Focus() >= 0 {
		line.set(axis.column(s.At(s.Focus())), '▲', theme.Strong)
	}
	ttft := s.SoFar.Metrics.TTFT
	if at := units.FromMs(ttft.Value); ttft.Known && inView(at) {
		// Near the end of the axis the label would be moved, and would then point at the wrong moment.
		if column := axis.column(at); column+layout.Width(ttftLabel) < axis.columns {
			line.label(column, ttftLabel, theme.Plain)
		}
	}
	axis.drawTicks(line, s.Report.Timed())
	return line
}
