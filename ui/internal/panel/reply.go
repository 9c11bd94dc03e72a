package panel

import (
	"slices"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// boundaryGlyphs go before a chunk, and show the size of the gap before it.
var boundaryGlyphs = [...]rune{probe.UsualGap: '╷', probe.SlowGap: '│', probe.LongGap: '┃'}

// replyHeadingRows counts the rows above the reply's text.
const replyHeadingRows = 1

// reply is the panel of the text around the selected chunk or the latest. It has the chunks' boundaries unless the
// scene asks for clean text.
func (s Scene) reply(width, height int) []string {
	var legend []string
	if !s.CleanText {
		for gap, meaning := range [...]string{"chunk", "slow", "long gap"} {
			legend = append(legend, legendEntry(boundaryGlyphs[gap], gapInk(probe.GapSize(gap), theme.Faint), meaning))
		}
	}
	lines := []string{ruleWithLegend("Reply", legend, width)}
	for _, line := range s.visibleReply(width, height) {
		lines = append(lines, layout.Cut(line.String(), width))
	}
	return layout.Fill(lines, height)
}

// visibleReply has the lines of text that a reply panel of some size shows.
func (s Scene) visibleReply(width, height int) []replyLine {
	rows := height - replyHeadingRows
	lines, centre := s.wrapReply(s.Centre(ReplyPanel), s.Shown(), width, rows)
	first := firstVisible(len(lines), centre, rows)
	return lines[first:min(len(lines), first+max(rows, 0))]
}

// replyRowsAway is the start of the line so many lines below the focus, or above it if negative. Where the text ends
// before that line, it is the end or the start of the text.
func (s Scene) replyRowsAway(by, width, height int) Place {
	focus := s.Centre("")
	lines, row := s.wrapReply(focus, s.Len(), width, max(height, by, -by))
	direction := min(max(by, -1), 1)
	for row += by; row >= 0 && row < len(lines); row += direction {
		if start := lines[row].placeAt(0); start != nowhere && start.compare(focus) == direction {
			return start
		}
	}
	if direction < 0 {
		return Place{Event: s.FirstOutput()}
	}
	for _, line := range slices.Backward(lines) {
		if last := line.placeAt(width); last.compare(focus) > 0 {
			return last
		}
	}
	return nowhere
}

// wrapReply wraps so many rows of text before a place and after it, as far as the first count events have them.
// It returns the line that the place is on.
func (s Scene) wrapReply(centre Place, count, width, rows int) (lines []replyLine, centreRow int) {
	const minWidth = 8
	if rows < 1 || width < minWidth {
		return nil, 0
	}
	text, played := replyWrapper{width: width}, s.Played()
	for i := s.pageStart(centre.Event, width*rows); i < count; i++ {
		if i > centre.Event && len(text.lines) > centreRow+rows {
			break
		}
		event := s.Report.Event(i)
		s.addEvent(&text, &event, i < played, visibleBytes(&event, centre, width*rows))
		if i == centre.Event {
			centreRow = len(text.lines)
		}
	}
	lines = text.finish()
	var cursor *piece // the last one that starts at the centre or before it
	for row, line := range lines {
		for i, piece := range line {
			if piece.place.Event == centre.Event && piece.place.Offset <= centre.Offset && centre.Event >= 0 {
				cursor, centreRow = &line[i], row
			}
		}
	}
	// A long chunk is not highlighted whole, so this shows where in it the selection is.
	if cursor != nil && s.Selected >= 0 && centre == s.Centre("") && cursor.ink != theme.Match {
		cursor.ink = theme.Selected
	}
	return lines, centreRow
}

// visibleBytes is the part of a chunk's Text that is near enough to a place to be on a page of so many cells.
// A huge chunk is too slow to wrap whole at every frame. The start is a round number, so that the lines hold still.
func visibleBytes(event *probe.Event, centre Place, cells int) (visible [2]int) {
	const bytesPerCell = 3
	reach, anchor := bytesPerCell*cells, 0
	switch index := event.Seq - 1; {
	case index < centre.Event:
		anchor = len(event.Text)
	case index == centre.Event:
		anchor = min(centre.Offset, len(event.Text))
	}
	start := max(0, anchor-reach)
	return [2]int{start - start%reach, anchor + reach}
}

// pageStart is the index of an event that is far enough before another to fill a page of so many cells.
// It is a round number, so that the lines do not wrap anew with every chunk that arrives, and a much rounder one if
// the chunks are so small that going further back costs little.
func (s Scene) pageStart(event, cells int) int {
	const round, rounder, cheapCells = 32, 256, 2000
	start := max(event, 0)
	for used := 0; used < cells && start > 0; {
		start = max(s.ChunkBefore(start), 0)
		used += cellsAtLeast(s.Report.Event(start).Text)
	}
	start -= start % round
	extra := 0
	for i := start - start%rounder; i < start && extra <= cheapCells; i++ {
		extra += len(s.Report.Event(i).Text)
	}
	if extra <= cheapCells {
		return start - start%rounder
	}
	return start
}

// cellsAtLeast is a quick guess at the room that a chunk takes. Guessing too little only starts a page further back.
func cellsAtLeast(text string) int { return max(1, utf8.RuneCountInString(text)*3/4) }

func (s Scene) addEvent(text *replyWrapper, event *probe.Event, isPlayed bool, visible [2]int) {
	if !event.IsOutput() {
		if heading := s.replyHeading(event, probe.KindTool); heading != probe.KindTool {
			text.startSection(heading) // the event names a call whose arguments are still to come, or that has none
		}
		return
	}
	gap, place := s.Report.GapSize(units.Ms(event.Gap)), Place{Event: event.Seq - 1}
	isSelected := s.Selected >= 0 && place.Event == s.Focus()
	for i, kind := range kindsOf(event) {
		text.startSection(s.replyHeading(event, kind))
		ink := theme.Plain
		if kind == probe.KindReasoning {
			ink = theme.Reasoning
		}
		if ink = dimmedUnless(isPlayed, ink); !s.CleanText {
			ink = gapInk(gap, ink)
		}
		switch {
		case s.CleanText || i > 0 || visible[0] > 0:
		case isSelected:
			text.addBoundary(piece{"▸", theme.Strong, place})
		default:
			text.addBoundary(piece{string(boundaryGlyphs[gap]), gapInk(gap, theme.Faint), place})
		}
		if isSelected && len(event.Text) <= text.width {
			ink = theme.Selected
		} else if s.Range.contains(place.Event) && place.Event > s.Range.From.Event {
			ink = theme.InRange
		}
		start, end := index.Part(event, kind)
		for piece := range s.pieces(event, min(max(start, visible[0]), end), min(end, visible[1]), ink) {
			text.addText(piece)
		}
	}
}

// replyHeading names the part of the reply that an event's text of some kind is in.
func (s Scene) replyHeading(event *probe.Event, kind string) string {
	const longestName = 200
	if kind != probe.KindTool {
		return kind
	}
	parts := []string{kind}
	for _, call := range s.Report.ToolCallsOf(*event) {
		parts = append(parts, format.Shorten(call.Name, longestName), format.Shorten(call.ID, longestName))
	}
	return theme.Safe(format.List(parts...))
}
