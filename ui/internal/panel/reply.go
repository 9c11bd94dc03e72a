package panel

import (
	"slices"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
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

// replyRowsAway is the index of a chunk so many lines below the focus, or above it if negative.
func (s Scene) replyRowsAway(by, width, height int) int {
	s.Selected = s.Focus() // so that the lines are counted from the start of the chunk
	lines, row := s.wrapReply(s.Focus(), s.Len(), width, max(height, by, -by))
	direction := min(max(by, -1), 1)
	for row += by; row >= 0 && row < len(lines); row += direction {
		if event := lines[row].eventAt(0); event >= 0 && (event-s.Focus())*direction > 0 {
			return event
		}
	}
	// The text ends there, or one chunk fills all of those lines.
	if direction > 0 {
		return min(max(s.ChunkAfter(s.Focus()+1), lastEventOf(lines)), s.ChunkBefore(s.Len()))
	}
	return s.FirstOutput()
}

func lastEventOf(lines []replyLine) int {
	for _, line := range slices.Backward(lines) {
		if len(line) > 0 {
			return line[len(line)-1].event
		}
	}
	return -1
}

// wrapReply wraps so many rows of text before an event and after it, as far as the first count events have them.
// It returns the line on which that event starts or, if nothing is selected, ends.
func (s Scene) wrapReply(centre, count, width, rows int) (lines []replyLine, centreRow int) {
	const minWidth = 8
	if rows < 1 || width < minWidth {
		return nil, 0
	}
	text, played := replyWrapper{width: width}, s.Played()
	for i := s.pageStart(centre, width*rows); i < count; i++ {
		if i > centre && len(text.lines) > centreRow+rows {
			break
		}
		event := s.Report.Event(i)
		s.addEvent(&text, &event, i < played, width*rows)
		if i == centre {
			centreRow = len(text.lines)
		}
	}
	lines = text.finish()
	if s.Selected >= 0 {
		if start := slices.IndexFunc(lines, func(line replyLine) bool { return line.has(centre) }); start >= 0 {
			centreRow = start
		}
	}
	return lines, centreRow
}

// pageStart is the index of an event that is far enough before another to fill a page of so many cells.
// It is a round number, so that the lines do not wrap anew with every chunk that arrives.
func (s Scene) pageStart(event, cells int) int {
	const round = 32
	start := max(event, 0)
	for used := 0; used < cells && start > 0; {
		start = max(s.ChunkBefore(start), 0)
		used += cellsAtLeast(s.Report.Event(start).Text)
	}
	return start - start%round
}

// cellsAtLeast is a quick guess at the room that a chunk takes. Guessing too little only starts a page further back.
func cellsAtLeast(text string) int { return max(1, utf8.RuneCountInString(text)*3/4) }

func (s Scene) addEvent(text *replyWrapper, event *probe.Event, isPlayed bool, pageCells int) {
	if !event.IsOutput() {
		if heading := s.replyHeading(event, probe.KindTool); heading != probe.KindTool {
			text.startSection(heading) // the event names a call whose arguments are still to come, or that has none
		}
		return
	}
	gap, at := s.Report.GapSize(units.Ms(event.Gap)), event.Seq-1
	isSelected := s.Selected >= 0 && at == s.Focus()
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
		case s.CleanText || i > 0:
		case isSelected:
			text.addBoundary(piece{"▸", theme.Strong, at})
		default:
			text.addBoundary(piece{string(boundaryGlyphs[gap]), gapInk(gap, theme.Faint), at})
		}
		if isSelected {
			ink = theme.Selected
		} else if s.Range.contains(at) && at > s.Range.First {
			ink = theme.InRange
		}
		// A chunk is wrapped at every frame, so a huge one shows only about its first two pages of plain text.
		for segment, isMatch := range s.segments(event, kind, limitForCells(event.TextOf(kind), pageCells/4)) {
			text.addText(piece{theme.SafeLines(segment), matchOr(isMatch, ink), at})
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
