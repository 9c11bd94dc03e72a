package panel

import (
	"slices"
	"time"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// playheadGlyph runs through both sides' timelines, wherever they are blank.
const playheadGlyph = '┊'

// A timelinesForm says how much of two timelines is drawn.
type timelinesForm struct {
	gapRows   int  // of each side
	axisEach  bool // each side has an axis, with its TTFT and its problems. Otherwise there is one under both.
	isSpaced  bool // a blank row parts the sides
	headingOf func(side, width int) string
}

// timelineRows counts the rows that the two timelines take.
func (c ComparisonScene) timelineRows(form timelinesForm) int {
	rows := 1 // the title
	if form.isSpaced {
		rows++
	}
	for side, s := range c.Sides {
		if rows += 1 + len(s.channels()); s.Report.Timed() {
			rows += form.gapRows
		}
		if c.hasAxis(side, form) {
			rows++
		}
	}
	return rows
}

// hasAxis reports whether there is an axis under a side's timeline. An axis of time cannot serve one of events.
func (c ComparisonScene) hasAxis(side int, form timelinesForm) bool {
	return side == 1 || form.axisEach || c.A.Timed() != c.B.Timed()
}

// clockAxis is the axis of the clock that both sides share, for timelines of some width.
func (c ComparisonScene) clockAxis(width int) timeAxis {
	return newTimeAxis(c.From, c.To, width-trackNameWidth)
}

// axesOf gives the axis on which a side's events are placed, and the one whose ticks are written under them.
func (c ComparisonScene) axesOf(side, width int) (own, shown timeAxis) {
	if s := c.Sides[side]; !s.Report.Timed() {
		last := s.End()
		if other := c.Sides[1-side]; !other.Report.Timed() {
			last = max(last, other.End())
		}
		own = newTimeAxis(0, last, width-trackNameWidth)
		return own, own
	}
	zero := c.Alignment.Zeros[side]
	return newTimeAxis(c.From+zero, c.To+zero, width-trackNameWidth), c.clockAxis(width)
}

// timelines draws one side's timeline over the other's. They have one clock, one scale for the height and the colour of
// a gap, and one for the density of chunks, so that what looks alike is alike.
func (c ComparisonScene) timelines(form timelinesForm, width int) []string {
	if width < trackNameWidth+minTimelineColumns {
		return nil
	}
	var columns [2][]timeColumn
	for side, s := range c.Sides {
		axis, _ := c.axesOf(side, width)
		columns[side] = s.timeColumns(axis)
	}
	gapScale, shades := scale.SharedGaps(c.A, c.B), densityOf(columns[:]...)

	var lines []string
	var allLanes []track
	var marks []rune
	for side, s := range c.Sides {
		axis, clock := c.axesOf(side, width)
		tracks := s.chunkLanes(axis, columns[side], shades)
		allLanes = append(allLanes, tracks...)
		if s.Report.Timed() {
			chart := gapChart{s.longestGaps(axis, columns[side]), gapScale.Top, gapScale.Size}
			tracks = append(tracks, chart.draw(columns[side], form.gapRows)...)
		}
		ticks := newStrip(axis.columns)
		if form.axisEach || c.A.Timed() != c.B.Timed() {
			ticks = s.axisMarks(axis, c.playheadColumn(side, clock))
			marks = append(marks, ticks.glyphs...)
		}
		drawPlayhead(c.playheadColumn(side, clock), tracks, ticks)
		if clock.drawTicks(ticks, s.Report.Timed()); c.hasAxis(side, form) {
			tracks = append(tracks, track{cells: ticks})
		}
		if form.isSpaced && side == 1 {
			lines = append(lines, "")
		}
		lines = slices.Concat(lines, []string{form.headingOf(side, width)}, trackLines(tracks))
	}
	legend := slices.Concat(c.gapLegend(gapScale, form), laneLegend(shades, allLanes), problemLegend(marks))
	return append([]string{ruleWithLegend(c.timelineTitle(), legend, width)}, lines...)
}

// playheadColumn is negative if a side's timeline shows no playhead.
func (c ComparisonScene) playheadColumn(side int, clock timeAxis) int {
	if !c.Sides[side].Report.Timed() || c.Now >= c.End() {
		return -1
	}
	return clock.column(c.Now)
}

func drawPlayhead(column int, tracks []track, axis strip) {
	for _, t := range tracks {
		if t.cells.isBlank(column, column+1) {
			t.cells.set(column, playheadGlyph, theme.Strong)
		}
	}
	axis.set(column, focusGlyph, theme.Strong)
}

func (c ComparisonScene) timelineTitle() string {
	if c.Alignment.Reason != "" {
		return "Timelines from first chunks"
	}
	return "Timelines"
}

// gapLegend gives the lengths at which a bar changes colour, if one does. A chart of one row has no room for its scale,
// so then the legend has that too.
func (c ComparisonScene) gapLegend(gaps scale.Gaps, form timelinesForm) (legend []string) {
	if form.gapRows == 1 && (c.A.Timed() || c.B.Timed()) {
		legend = append(legend, "gaps "+gapScaleLabel(gaps.Top))
	}
	longest := max(c.A.Gaps.Max, c.B.Gaps.Max)
	if longest > gaps.Slow {
		legend = append(legend, legendEntry('▄', theme.Warn, "over "+units.Time(gaps.Slow)))
	}
	if longest > gaps.Long {
		legend = append(legend, legendEntry('▇', theme.Bad, "over "+units.Time(gaps.Long)))
	}
	return legend
}

// MomentAt is the moment that the timelines have in a column of the frame.
func (c ComparisonScene) MomentAt(timelines layout.Panel, x int) time.Duration {
	axis := c.clockAxis(timelines.Width)
	if column := x - timelines.X - trackNameWidth; column >= 0 {
		return axis.lastMoment(min(column, axis.columns-1))
	}
	return axis.from
}
