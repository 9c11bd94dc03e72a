package panel

import (
	"fmt"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// listHeadingRows counts the rows above a list: its title, and the names of its columns.
const listHeadingRows = 2

// listedEvents has the indexes of the events that the list of chunks shows in a panel of some height.
func (s Scene) listedEvents(height int) (events []int) {
	rows, maxRows := s.Rows(s.Filter), height-listHeadingRows
	count := rows.Before(s.Shown())
	for row := firstVisible(count, rows.Before(s.Centre(ChunksPanel).Event), maxRows); row < count; row++ {
		if len(events) >= maxRows {
			break
		}
		events = append(events, rows.Event(row))
	}
	return events
}

// ChunkRowsAway is the index of the event so many rows below the focus in the list of chunks, or above it if negative.
// The list is taken to include what is still to be played. The result is -1 if the list is empty.
func (s Scene) ChunkRowsAway(by int) int {
	rows := s.Rows(s.Filter)
	count, row := rows.Before(s.Len()), rows.Before(s.Focus())
	if by > 0 {
		row = rows.Before(s.Focus()+1) - 1 // a focus that is filtered out lies between two rows
	}
	if count == 0 {
		return -1
	}
	return rows.Event(max(0, min(row+by, count-1)))
}

// chunkList is the panel that lists the events around the selected one, or the latest.
// It is not a table, whose columns would change their widths with the rows in view and so jump as the stream plays.
func (s Scene) chunkList(width, height int) []string {
	const atWidth, gapWidth, clockWidth, widthForClock = 10, 9, 14, 64
	seqWidth := max(3, len(strconv.Itoa(s.Len())))
	_, hasClock := s.Report.WallClock(0)
	row := func(pointer, seq, clock, at, gap, text string) string {
		line := pointer + layout.AlignRight(seq, seqWidth)
		if hasClock && width >= widthForClock {
			line += layout.AlignRight(clock, clockWidth)
		}
		return line + layout.AlignRight(at, atWidth) + layout.AlignRight(gap, gapWidth) + "  " + text
	}

	var rows []string
	legend, played := "", s.Played()
	for _, i := range s.listedEvents(height) {
		event, isPlayed := s.Report.Event(i), i < played
		text := s.describeEvent(&event, isPlayed, width)
		if event.IsSameRead && s.Report.Timed() { // the mark is in front, where a long text cannot push it out
			legend, text = "↳ same read", theme.Faint.Paint("↳ ")+text
		}
		seq, clock := theme.Faint.Paint(strconv.Itoa(event.Seq)), theme.Faint.Paint(s.timeOfDay(event.At, true))
		at := dimmedUnless(isPlayed, theme.Plain).Paint(s.timestamp(event.At))
		if event.IsUntimed {
			clock, at = theme.Faint.Paint(format.Dash), theme.Faint.Paint("untimed")
		}
		rows = append(rows, row(s.rowPointer(i), seq, clock, at, s.gapBefore(event, isPlayed), text))
	}
	title, count := "Chunks", units.Count(s.Shown(), "event")
	if s.Filter != index.AllEvents {
		title, count = "Only "+s.Filter.String(), fmt.Sprint(s.Rows(s.Filter).Before(s.Shown()), " of ", count)
	}
	top := []string{
		heading(title, count, width),
		theme.Faint.Paint(appendIfFits(row(" ", "#", "UTC", "at", "gap", ""), legend, width)),
	}
	return layout.CutLines(append(top[:min(len(top), height)], rows...), width)
}

// rowPointer marks the row of the selected event, of a match, or of an event in the range.
func (s Scene) rowPointer(event int) string {
	switch {
	case event == s.Focus() && s.Selected >= 0:
		return layout.Pointer(true)
	case len(s.Matches.Touching(event)) > 0:
		return theme.Warn.Paint(string(MatchGlyph))
	case s.Range.contains(event):
		return theme.Brand.Paint("│")
	}
	return layout.Pointer(false)
}

func (s Scene) gapBefore(event probe.Event, isPlayed bool) string {
	if !event.HasGap {
		return theme.Faint.Paint(format.Dash)
	}
	ink := gapInk(s.Report.GapSize(units.Ms(event.Gap)), dimmedUnless(isPlayed, theme.Plain))
	return ink.Paint(units.Duration(event.Gap))
}

// describeEvent gives an event's kind and text in one line, of which at most width cells will show.
func (s Scene) describeEvent(event *probe.Event, isPlayed bool, width int) string {
	paint := func(ink theme.Ink, text string) string { return dimmedUnless(isPlayed, ink).Paint(text) }
	oneLine := func(text string) string { return theme.Safe(strings.ReplaceAll(text, "\t", "⇥")) }
	calls := paint(theme.Decode, limitForCells(format.CallNames(s.Report, *event), width))
	switch detail := oneLine(limitForCells(event.Text, width)); {
	case event.IsEmptyReasoning:
		return paint(theme.Reasoning, "○ empty reasoning")
	case event.Kind == probe.KindError || event.Kind == probe.KindMalformed:
		return theme.Bad.Paint("✗ " + event.Kind + " " + detail)
	case !event.IsOutput():
		return strings.TrimSpace(theme.Faint.Paint(strings.TrimSpace(event.Kind+" "+detail)) + " " + calls)
	}

	var parts []string
	if event.IsMultiToken() {
		count := format.EstimateMark(event.Estimated) + strconv.Itoa(event.Tokens)
		parts = append(parts, paint(theme.Multi, "×"+count))
	}
	for _, kind := range kindsOf(event) {
		ink, before, after := theme.Plain, `"`, `"`
		switch kind {
		case probe.KindReasoning:
			ink, before = theme.Reasoning, `think "`
		case probe.KindTool:
			parts, before, after = append(parts, calls), "", ""
		}
		text := paint(ink, before)
		start, end := index.Part(event, kind)
		for piece := range s.pieces(event, start, min(end, start+width*maxBytesPerCell), dimmedUnless(isPlayed, ink)) {
			text += piece.ink.Paint(oneLine(piece.text))
		}
		parts = append(parts, text+paint(ink, after))
	}
	return strings.Join(parts, " ")
}
