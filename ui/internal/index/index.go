// Package index answers a frame's questions about a stream's events without walking through them all.
package index

import (
	"slices"
	"sort"
	"time"

	"tokbeat/probe"
)

// An EventIndex holds the time, the running token count and the class of each of a report's events.
// Building one takes time in proportion to the events, so the screen does that in the background.
// It keeps what searches and filters have worked out, so only one goroutine may use it at a time.
type EventIndex struct {
	Report *probe.Report

	times       []time.Duration
	tokens      []int32   // up to and including each event
	entries     []entry   // of each event
	blocks      []Summary // of each blockSize events
	whole       Summary
	calls       []Call
	firstOutput int

	filtered map[Filter]Rows // filled on demand
	texts    []joinedText    // filled by the first search
}

const blockSize = 64

// New indexes a report. If the source has no times, its events are put a millisecond apart to keep them in order.
func New(report *probe.Report) *EventIndex {
	count := report.Counts.Events
	x := &EventIndex{
		Report:      report,
		times:       make([]time.Duration, count),
		tokens:      make([]int32, count),
		entries:     make([]entry, count),
		firstOutput: count,
		filtered:    map[Filter]Rows{},
	}
	var tokens int32
	for i := range count {
		event := report.Event(i)
		if tokens += int32(event.Tokens); event.IsOutput() {
			x.firstOutput = min(x.firstOutput, i)
		}
		x.times[i], x.tokens[i], x.entries[i] = event.At, tokens, entryOf(&event)
		if !report.Timed() {
			x.times[i] = time.Duration(i+1) * time.Millisecond
		}
		if i%blockSize == 0 {
			x.blocks = append(x.blocks, Summary{LongestGap: NoGap})
		}
		x.blocks[i/blockSize].addEntry(x.entries[i])
	}
	x.whole = x.Summarise(0, count)
	x.locateCalls()
	return x
}

// Len is the number of events.
func (x *EventIndex) Len() int { return len(x.times) }

// At is an event's time on the timeline.
func (x *EventIndex) At(event int) time.Duration { return x.times[event] }

// End is the last moment on the timeline.
func (x *EventIndex) End() time.Duration {
	if !x.Report.Timed() {
		return time.Duration(x.Len()) * time.Millisecond
	}
	return x.Report.Trace.Duration()
}

// FirstOutput is the index of the first chunk, or Len if there is none.
func (x *EventIndex) FirstOutput() int { return x.firstOutput }

// ArrivedBy counts the events up to and including a moment.
func (x *EventIndex) ArrivedBy(at time.Duration) int {
	return sort.Search(len(x.times), func(i int) bool { return x.times[i] > at })
}

// TokensBy counts the tokens up to and including a moment.
func (x *EventIndex) TokensBy(at time.Duration) int {
	if arrived := x.ArrivedBy(at); arrived > 0 {
		return int(x.tokens[arrived-1])
	}
	return 0
}

// LastOutputBy is the time of the latest chunk up to and including a moment. ok is false if there is none yet.
func (x *EventIndex) LastOutputBy(at time.Duration) (last time.Duration, ok bool) {
	if chunk := x.ChunkBefore(x.ArrivedBy(at)); chunk >= 0 {
		return x.times[chunk], true
	}
	return 0, false
}

// ChunkBefore is the index of the last chunk among the first count events, or -1 if there is none.
func (x *EventIndex) ChunkBefore(count int) int {
	if count < 1 || x.tokens[count-1] == 0 {
		return -1
	}
	chunk, _ := slices.BinarySearch(x.tokens, x.tokens[count-1])
	return chunk
}

// ChunkAfter is the index of the first chunk after the first count events, or Len if there is none.
func (x *EventIndex) ChunkAfter(count int) int {
	if count < 1 {
		return x.firstOutput
	}
	chunk, _ := slices.BinarySearch(x.tokens, x.tokens[count-1]+1)
	return chunk
}

// NextNotable finds the nearest event after from (direction 1) or before it (direction -1) that has several tokens,
// is empty reasoning, is a fault or follows a long gap. It returns -1 if there is none.
func (x *EventIndex) NextNotable(from, direction int) int {
	for i := from + direction; i >= 0 && i < x.Len(); i += direction {
		if x.entries[i].class&labelledClasses != 0 || x.followsLongGap(i) {
			return i
		}
	}
	return -1
}

func (x *EventIndex) followsLongGap(event int) bool {
	return x.Report.GapSize(float64(x.entries[event].gap)) == probe.LongGap
}
