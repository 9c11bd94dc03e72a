package panel

import (
	"math"
	"slices"
	"time"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/sparkline"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// gutter is the width of the names to the left of a time axis.
const gutter = 10

// An axis maps a window of time onto columns.
type axis struct {
	from, to time.Duration
	columns  int
}

func newAxis(from, to time.Duration, columns int) axis {
	return axis{from, max(to, from+time.Microsecond), max(columns, 1)}
}

// column is outside the axis for a moment outside the window.
func (a axis) column(at time.Duration) int {
	if at == a.to {
		return a.columns - 1
	}
	return int(math.Floor(float64(at-a.from) / float64(a.to-a.from) * float64(a.columns)))
}

// last is the last moment of a column.
func (a axis) last(column int) time.Duration {
	if column == a.columns-1 {
		return a.to
	}
	return a.from + time.Duration(math.Ceil(float64(a.to-a.from)*float64(column+1)/float64(a.columns))) - 1
}

// ticks labels round moments wherever there is room.
func (a axis) ticks(into strip, timed bool) {
	const columnsApart = 12
	step := scale.RoundStep(units.Ms(a.to-a.from) * columnsApart / float64(a.columns))
	if !timed {
		step = max(step, 1)
	}
	for n := math.Ceil(units.Ms(a.from) / step); n*step <= units.Ms(a.to); n++ {
		text := format.Compact(n*step) + " ms"
		if !timed {
			text = "#" + format.Compact(n*step)
		} else if a.to >= time.Second {
			text = format.Compact(n*step/1000) + " s"
		}
		into.tick(a.column(units.FromMs(n*step)), text)
	}
}

// Timeline draws the chunks in two lanes, and their gaps below on the same axis.
// It takes gapRows and four more lines.
func Timeline(s Scene, width, gapRows int) []string {
	legend := theme.Answer.Paint("│") + " token  " + theme.Multi.Paint("█") + " multi-token  " + theme.Reasoning.Paint("○") + " empty reasoning"
	return append([]string{layout.Rule("Timeline", legend, width)}, tracks(s, width, gapRows)...)
}

func tracks(s Scene, width, gapRows int) []string {
	a := newAxis(s.From, s.To, width-gutter)
	reasoning, answer := newStrip(a.columns), newStrip(a.columns)
	gaps := slices.Repeat([]float64{index.NoGap}, a.columns)
	shown := s.Shown()
	for column, from := 0, s.ArrivedBy(a.from-1); column < a.columns && column <= a.column(s.Now); column++ {
		to := max(from, min(shown, s.ArrivedBy(a.last(column))))
		sum := s.Summarise(from, to)
		drawMark(reasoning, answer, column, sum.Classes, to <= s.FirstOutput())
		gaps[column], from = float64(sum.LongestGap), to
	}
	if last, spoke := s.LastOutputBy(s.Now); spoke && s.running() && s.Report.Timed() && s.Figures.Ending.Finish == "" {
		if column := a.column(s.Now); column >= 0 && column < a.columns { // the gap that is still growing
			gaps[column] = max(gaps[column], units.Ms(s.Now-last))
		}
	}
	if kind := s.Report.Ending.Kind; !s.running() && kind != probe.Complete && kind != probe.UnknownEnding {
		answer.set(a.column(s.Now), '✗', theme.Bad)
	}
	lines := []string{theme.Reasoning.Paint(layout.Fit("reasoning", gutter)) + reasoning.String(), theme.Answer.Paint(layout.Fit("answer", gutter)) + answer.String()}
	lines = append(lines, gapSparkline(s, gaps, gapRows)...)
	return append(lines, layout.Repeat(" ", gutter)+timeAxis(s, a).String())
}

func drawMark(reasoning, answer strip, column int, traits index.Class, waiting bool) {
	switch {
	case traits&index.MultiTokenReasoning != 0:
		reasoning.set(column, '█', theme.Multi)
	case traits&index.EmptyReasoning != 0:
		reasoning.set(column, '○', theme.Reasoning)
	case traits&index.Reasoning != 0:
		reasoning.set(column, '│', theme.Reasoning)
	}
	switch {
	case traits&index.Fault != 0:
		answer.set(column, '✗', theme.Bad)
	case traits&index.MultiTokenAnswer != 0:
		answer.set(column, '█', theme.Multi)
	case traits&index.Answer != 0:
		answer.set(column, '│', theme.Answer)
	case traits&index.Other != 0:
		answer.set(column, '╷', theme.Faint)
	case waiting:
		answer.set(column, '·', theme.Faint)
	}
}

var gapInks = [...]theme.Ink{theme.Good, theme.Warn, theme.Bad}

func gapSparkline(s Scene, gaps []float64, rows int) []string {
	if rows < 1 {
		return nil
	}
	top := 0.0
	for _, gap := range gaps {
		top = max(top, gap)
	}
	// Headroom keeps an even stream from filling the whole height.
	scale := max(top, 2.5*s.Figures.Gaps.P50, 1e-3)
	chart := sparkline.New(len(gaps), rows, sparkline.WithNoAutoMaxValue(), sparkline.WithMaxValue(scale))
	for _, gap := range gaps {
		if gap >= 0 {
			gap = max(gap, scale/float64(8*rows)) // any gap gets the lowest bar, so that it differs from none
		}
		chart.Push(gap)
	}
	chart.DrawColumnsOnly()

	names := make([]string, rows)
	if names[0] = "gaps"; top > 0 && rows > 1 {
		names[1] = "≤" + units.Time(scale)
	}
	lines := make([]string, rows)
	for row := range lines {
		bars := newStrip(len(gaps))
		for column, gap := range gaps {
			if glyph := chart.Canvas.Cell(canvas.Point{X: column, Y: row}).Rune; glyph != 0 {
				bars.set(column, glyph, gapInks[s.Report.GapSize(gap)])
			}
		}
		lines[row] = theme.Faint.Paint(layout.Fit(names[row], gutter)) + bars.String()
	}
	return lines
}

// timeAxis marks the selection, each problem and the first token, and then round times around them.
func timeAxis(s Scene, a axis) strip {
	line := newStrip(a.columns)
	inView := func(at time.Duration) bool { return at >= a.from && at <= min(a.to, s.Now) }
	for _, finding := range s.Figures.Findings {
		for _, moment := range finding.Moments {
			if at := units.FromMs(moment); finding.IsProblem() && inView(at) {
				line.set(a.column(at), '!', theme.Bad)
			}
		}
	}
	if s.Selected >= 0 && s.Focus() >= 0 {
		line.set(a.column(s.At(s.Focus())), '▲', theme.Strong)
	}
	if ttft := s.Figures.Metrics.TTFT; ttft.Known && inView(units.FromMs(ttft.Value)) {
		if column := a.column(units.FromMs(ttft.Value)); column+layout.Width("└TTFT") < a.columns {
			line.label(column, "└TTFT", theme.Plain)
		}
	}
	a.ticks(line, s.Report.Timed())
	return line
}
