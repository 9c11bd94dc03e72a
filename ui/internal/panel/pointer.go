package panel

import (
	"time"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
)

// The names of the panels that answer to the mouse.
const (
	TimelinePanel = "timeline"
	ChunksPanel   = "chunks"
	ReplyPanel    = "reply"
	ReadsPanel    = "reads"
	EventPanel    = "event"
	HeadersPanel  = "headers"
	FindingsPanel = "findings"
	LanesPanel    = "lanes"
)

// PlaceAt is what a list shows in a cell of the frame. Its event is -1 if there is none.
func (s Scene) PlaceAt(list layout.Panel, x, y int) Place {
	x, y = x-list.X, y-list.Y
	switch list.Name {
	case ChunksPanel:
		if events, row := s.listedEvents(list.Height), y-listHeadingRows; row >= 0 && row < len(events) {
			return Place{Event: events[row]}
		}
	case ReplyPanel:
		if lines, row := s.visibleReply(list.Width, list.Height), y-replyHeadingRows; row >= 0 && row < len(lines) {
			return lines[row].placeAt(x)
		}
	case ReadsPanel:
		if first, end := s.listedReads(list.Height); y >= listHeadingRows && first+y-listHeadingRows < end {
			return Place{Event: min(s.eventsInReads(first+y-listHeadingRows), s.Len()-1)}
		}
	}
	return nowhere
}

// RowsAway is the place so many rows below the focus in a list, or above it if negative.
// Its event is -1 if there is none.
func (s Scene) RowsAway(list layout.Panel, by int) Place {
	switch list.Name {
	case ReplyPanel:
		return s.replyRowsAway(by, list.Width, list.Height)
	case ReadsPanel:
		if event := min(s.eventsInReads(s.readOf(s.Focus())+by), s.Len()-1); event != s.Focus() {
			return Place{Event: event}
		}
	}
	return Place{Event: s.ChunkRowsAway(by)}
}

// RowsIn is the number of rows that a list shows at a time.
func RowsIn(list layout.Panel) int {
	if list.Name == ReplyPanel {
		return max(1, list.Height-replyHeadingRows)
	}
	return max(1, list.Height-listHeadingRows)
}

// timelineColumn finds a cell of the frame on a timeline's axis. A cell beyond an end counts as being at that end.
func (s Scene) timelineColumn(timeline layout.Panel, x int) (axis timeAxis, column int) {
	axis = s.axis(timeline.Width)
	return axis, max(0, min(x-timeline.X-trackNameWidth, axis.columns-1))
}

// TargetAt is what a click on a timeline goes to: a match, a mark, or else the chunk whose gap the column's bar shows.
// If it is no event, then event is -1 and at is the moment.
func (s Scene) TargetAt(timeline layout.Panel, x int) (event int, at time.Duration) {
	axis, column := s.timelineColumn(timeline, x)
	from, to := s.ArrivedBy(axis.momentAt(column)-1), s.ArrivedBy(axis.lastMoment(column))
	if match := s.Matches.Before(from); match < s.Matches.Before(to) {
		return int(s.Matches[match].First), 0
	}
	for _, mark := range s.Marks {
		if axis.column(mark.At) == column {
			return -1, mark.At
		}
	}
	if from < to {
		return s.AfterLongestGap(from, to), 0
	}
	return -1, (axis.momentAt(column) + axis.lastMoment(column)) / 2
}

// RangeBetween is the range that a drag along a timeline selects. A column may hold seconds of chunks, so the range
// runs from the last chunk in or before its first column to the first chunk in or after its last. A drag across a pause
// thus measures exactly that pause. Where no chunk follows, it runs to the end of the stream.
func (s Scene) RangeBetween(timeline layout.Panel, x1, x2 int) Range {
	axis, first := s.timelineColumn(timeline, min(x1, x2))
	_, last := s.timelineColumn(timeline, max(x1, x2))
	from, to := axis.lastMoment(first), axis.momentAt(last)
	if first == 0 {
		from = axis.from - 1
	}
	if last == axis.columns-1 {
		to = axis.to
	}
	start, end := s.ChunkBefore(s.ArrivedBy(from)), s.ChunkAfter(s.ArrivedBy(to-1))
	if end == s.Len() {
		return Range{From: s.PositionOf(start), To: probe.Position{Event: s.Len() - 1, At: max(s.End(), s.Now)}}
	}
	return Range{From: s.PositionOf(start), To: s.PositionOf(max(start, end))}
}
