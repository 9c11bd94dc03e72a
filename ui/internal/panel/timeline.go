package panel

import (
	"slices"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// trackNameWidth is the width of the names to the left of the lanes and the chart of gaps.
const trackNameWidth = 10

const minTimelineColumns = 8

// TimelineFixedRows counts a timeline's title, its lanes, its axis and any row of marks.
// Further rows go to the chart of gaps.
func (s Scene) TimelineFixedRows() int {
	const titleAndAxis = 2
	rows := titleAndAxis + len(s.channels())
	if s.hasMarkers() {
		rows++
	}
	return rows
}

// Timeline is the panel with the chunks in a lane for each channel, and their gaps below on the same axis.
// It takes the whole height, unless there are no times and so no gaps. If it is tall, and the time of day is known, it
// has a second axis for that.
func (s Scene) Timeline(width, height int) []string {
	const gapRowsForClock = 4
	gapRows := height - s.TimelineFixedRows()
	if gapRows < 0 || width < trackNameWidth+minTimelineColumns {
		return nil
	}
	if !s.Report.Timed() {
		gapRows = 0
	}
	var clock []string
	if _, hasClock := s.Report.WallClock(0); hasClock && gapRows >= gapRowsForClock {
		clock, gapRows = trackLines([]track{{theme.Faint, "UTC", s.clockAxis(s.axis(width))}}), gapRows-1
	}
	tracks, legend := s.tracks(width, gapRows)
	return slices.Concat([]string{ruleWithLegend("Timeline", legend, width)}, tracks, clock)
}

// axis is that of a timeline of some width.
func (s Scene) axis(width int) timeAxis { return newTimeAxis(s.From, s.To, width-trackNameWidth) }

// A timeColumn is the events that share a column of the timeline.
type timeColumn struct {
	index.Summary
	from, to int // indexes; to is not included
	isPlayed bool
}

// timeColumns has the columns from the left up to the last moment that is drawn.
func (s Scene) timeColumns(axis timeAxis) (columns []timeColumn) {
	shown, playhead, from := s.Shown(), axis.column(s.Now), s.ArrivedBy(axis.from-1)
	for column := range min(axis.columns, axis.column(s.shownUntil())+1) {
		to := max(from, min(shown, s.ArrivedBy(axis.lastMoment(column))))
		columns = append(columns, timeColumn{s.Summarise(from, to), from, to, column <= playhead})
		from = to
	}
	return columns
}

// tracks is the timeline without its title, and the entries of its legend with the most needed first.
func (s Scene) tracks(width, gapRows int) (lines, legend []string) {
	axis := s.axis(width)
	columns := s.timeColumns(axis)
	shades, gaps := densityOf(columns), s.longestGaps(axis, columns)
	tracks := s.chunkLanes(axis, columns, shades)
	legend = laneLegend(shades, tracks)
	chart := gapChart{gaps, scale.GapChartTop(gaps, s.Judged().Gaps), s.Report.GapSize}
	if tracks = append(tracks, chart.draw(columns, gapRows)...); s.hasMarkers() {
		tracks = append(tracks, track{cells: s.markers(axis)})
	}
	ticks := s.axisMarks(axis, s.focusColumn(axis))
	axis.drawTicks(ticks, s.Report.Timed())
	return trackLines(append(tracks, track{cells: ticks})), append(legend, problemLegend(ticks.glyphs)...)
}

// A track is one row of a timeline, with the name to its left.
type track struct {
	ink   theme.Ink // of the name
	name  string
	cells strip
}

func trackLines(tracks []track) []string {
	lines := make([]string, len(tracks))
	for i, t := range tracks {
		lines[i] = t.ink.Paint(layout.Fit(t.name, trackNameWidth)) + t.cells.String()
	}
	return lines
}

// problemLegend has the entry for a problem, if the glyphs of an axis show one.
func problemLegend(glyphs []rune) []string {
	if !slices.Contains(glyphs, problemGlyph) {
		return nil
	}
	return []string{legendEntry(problemGlyph, theme.Bad, "problem")}
}

func (s Scene) hasMarkers() bool {
	return len(s.Marks) > 0 || len(s.Matches) > 0 || s.Range != nil && !s.Range.IsOffTimeline
}

// The glyphs under the chart of gaps.
const (
	MatchGlyph   = '•'
	MarkGlyph    = '◆'
	problemGlyph = '!'
	focusGlyph   = '▲'
)

// markers is the row with the selected range, the matches of a search and the user's marks.
func (s Scene) markers(axis timeAxis) strip {
	const maxNoteWidth = 24
	row := newStrip(axis.columns)
	if s.Range != nil {
		first, last := axis.column(s.Range.From.At), axis.column(s.Range.To.At)
		for column := max(first, 0); column < min(last, axis.columns); column++ {
			row.set(column, '─', theme.Brand)
		}
		row.set(last, '┤', theme.Brand)
		row.set(first, '├', theme.Brand)
	}
	before := s.Matches.Before(s.ArrivedBy(axis.from - 1))
	for column := 0; column < axis.columns && before < len(s.Matches); column++ {
		if upToHere := s.Matches.Before(s.ArrivedBy(axis.lastMoment(column))); upToHere > before {
			row.set(column, MatchGlyph, theme.Warn)
			before = upToHere
		}
	}
	for _, mark := range s.Marks {
		row.set(axis.column(mark.At), MarkGlyph, theme.EndToEnd)
	}
	for _, mark := range s.Marks {
		if column := axis.column(mark.At); column >= 0 && column < axis.columns {
			note := layout.Cut(theme.Safe(limitForCells(mark.Note, maxNoteWidth)), maxNoteWidth)
			row.writeBeside(column, column, note, theme.EndToEnd)
		}
	}
	return row
}

// focusColumn is that of the selected event or the playhead. It is negative if neither is to be marked.
func (s Scene) focusColumn(axis timeAxis) int {
	switch {
	case s.Selected >= 0 && s.Focus() >= 0:
		return axis.column(s.At(s.Focus()))
	case s.ShowsAll && s.isRunning():
		return axis.column(s.Now)
	}
	return -1
}

// axisMarks is the row that marks each problem, the focus and the first token. Round times go in the room that is left.
func (s Scene) axisMarks(axis timeAxis, focusColumn int) strip {
	const ttftLabel = "└TTFT"
	line, report := newStrip(axis.columns), s.Judged()
	inView := func(at time.Duration) bool { return at >= axis.from && at <= min(axis.to, s.shownUntil()) }
	for _, at := range ProblemMoments(report.Findings) {
		if inView(at) {
			line.set(axis.column(at), problemGlyph, theme.Bad)
		}
	}
	line.set(focusColumn, focusGlyph, theme.Strong)
	ttft := report.Metrics.TTFT
	if at := units.FromMs(ttft.Value); ttft.Known && inView(at) {
		// Near the end of the axis the label would be moved, and would then point at the wrong moment.
		if column := axis.column(at); column+layout.Width(ttftLabel) < axis.columns {
			line.label(column, ttftLabel, theme.Plain)
		}
	}
	return line
}

// ProblemMoments lists the times that the problems among some findings point to, in no order.
func ProblemMoments(findings []probe.Finding) (moments []time.Duration) {
	for _, finding := range findings {
		if !finding.IsProblem() {
			continue
		}
		for _, ms := range finding.Moments {
			moments = append(moments, units.FromMs(ms))
		}
		for _, pause := range finding.Pauses {
			moments = append(moments, units.FromMs(pause.At))
		}
	}
	return moments
}

// clockAxis gives the time of day at the ticks of the axis of elapsed time.
func (s Scene) clockAxis(axis timeAxis) strip {
	const shortSpan = 2 * time.Second
	line := newStrip(axis.columns)
	for _, ms := range axis.ticks(1) {
		at := units.FromMs(ms)
		line.tick(axis.column(at), s.timeOfDay(at, axis.to-axis.from < shortSpan))
	}
	return line
}
