package panel

import (
	"fmt"
	"sort"
	"strconv"
	"time"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// readOf is the index of the read that completed an event, or of the latest read if the event is -1.
func (s Scene) readOf(event int) int {
	if event < 0 {
		return s.readsBy(s.Now) - 1
	}
	return s.Report.Event(event).Read - 1
}

func (s Scene) readsBy(at time.Duration) int {
	reads := s.Report.Trace.Reads
	return sort.Search(len(reads), func(i int) bool { return reads[i].At > at })
}

// eventsInReads counts the events that the first so many reads completed.
func (s Scene) eventsInReads(count int) int {
	return sort.Search(s.Len(), func(i int) bool { return s.Report.Event(i).Read > count })
}

// listedReads gives the indexes of the reads that a list of some height shows. end is not included.
func (s Scene) listedReads(height int) (first, end int) {
	count, rows := s.readsBy(s.shownUntil()), max(0, height-listHeadingRows)
	first = firstVisible(count, s.readOf(s.Centre(ReadsPanel).Event), rows)
	return first, min(count, first+rows)
}

// readList lists the reads around the one that completed the focused event. Its columns are fixed, like chunkList's.
func (s Scene) readList(width, height int) []string {
	row := func(number, at, size, events string) string {
		return fmt.Sprintf("%6s%10s%8s%7s", number, at, size, events)
	}
	lines := []string{
		heading("Reads", strconv.Itoa(s.readsBy(s.shownUntil())), width),
		theme.Faint.Paint(" " + row("#", "at", "size", "events")),
	}
	first, end := s.listedReads(height)
	for i := first; i < end; i++ {
		read, events := s.Report.Trace.Reads[i], strconv.Itoa(s.eventsInReads(i+1)-s.eventsInReads(i))
		text := row(strconv.Itoa(i+1), s.timestamp(read.At), units.Bytes(read.Size()), events)
		text = dimmedUnless(read.At <= s.Now, theme.Plain).Paint(text)
		lines = append(lines, layout.Pointer(i == s.readOf(s.Focus()))+text)
	}
	return layout.CutLines(lines[:min(len(lines), height)], width)
}
