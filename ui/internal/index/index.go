// Package index answers a frame's questions about a stream's events without walking through them all.
package index

import (
	"slices"
	"sort"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// An EventIndex holds the time, the running token count and a Summary of each of a report's events.
// Building one takes time in proportion to the events, so the screen does that in the background.
type EventIndex struct {
	Report *probe.Report

	times       []time.Duration
	tokens      []int32   // up to and including each event
	summaries   []Summary // of each event
	blocks      []Summary // of each blockSize events
	firstOutput int
}

const blockSize = 64

// New indexes a report. If the source has no times, its events are put a millisecond apart to keep them in order.
func New(report *probe.Report) *EventIndex {
	count := report.Counts.Events
	x := &EventIndex{
		Report:      report,
		times:       make([]time.Duration, count),
		tokens:      make([]int32, count),
		summaries:   make([]Summary, count),
		firstOutput: count,
	}
	var tokens int32
	for i := range count {
		event := report.Event(i)
		if tokens += int32(event.Tokens); event.IsOutput() {
			x.firstOutput = min(x.firstOutput, i)
		}
		x.times[i], x.tokens[i], x.summaries[i] = event.At, tokens, summarise(&event)
		if !report.Timed() {
			x.times[i] = time.Duration(i+1) * time.Millisecond
		}
		if i%blockSize == 0 {
			x.blocks = append(x.blocks, x.summaries[i])
		}
		x.blocks[i/blockSize].add(x.summaries[i])
	}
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
	tokens := x.TokensBy(at)
	if tokens == 0 {
		return 0, false
	}
	chunk, _ := slices.BinarySearch(x.tokens, int32(tokens))
	return x.times[chunk], true
}

// Summarise combines the events from one index up to, and not including, another.
func (x *EventIndex) Summarise(from, to int) Summary {
	sum := Summary{LongestGap: NoGap}
	for from < to {
		if from%blockSize == 0 && from+blockSize <= to {
			sum.add(x.blocks[from/blockSize])
			from += blockSize
		} else {
			sum.add(x.summaries[from])
			from++
		}
	}
	return sum
}

// NextNotable finds the nearest event after from (direction 1) or before it (direction -1) that has several tokens,
// is empty reasoning, is a fault or follows a long gap. It returns -1 if there is none.
func (x *EventIndex) NextNotable(from, direction int) int {
	const notable = MultiTokenAnswer | MultiTokenReasoning | EmptyReasoning | Fault
	for i := from + direction; i >= 0 && i < x.Len(); i += direction {
		event := x.summaries[i]
		if event.Has(notable) || x.Report.GapSize(float64(event.LongestGap)) == probe.LongGap {
			return i
		}
	}
	return -1
}

// A Class is a kind of event that a timeline has a mark for. Classes are bits, so that a Summary can hold several.
type Class uint8

// The classes. Tool calls count as answer.
const (
	Answer Class = 1 << iota
	Reasoning
	MultiTokenAnswer
	MultiTokenReasoning
	EmptyReasoning
	Fault // an error, or an event that could not be decoded
	Other // no output, such as a role, a ping or the usage
)

// Classify returns an event's one class.
func Classify(event *probe.Event) Class {
	switch reasoning := event.Kind == probe.KindReasoning; {
	case event.IsMultiToken() && reasoning:
		return MultiTokenReasoning
	case event.IsMultiToken():
		return MultiTokenAnswer
	case event.IsOutput() && reasoning:
		return Reasoning
	case event.IsOutput():
		return Answer
	case event.IsEmptyReasoning:
		return EmptyReasoning
	case event.Kind == probe.KindError || event.Kind == probe.KindMalformed:
		return Fault
	}
	return Other
}

// NoGap is the LongestGap of events none of which has a gap before it.
const NoGap = -1

// A Summary is what a timeline needs of one event, or of several that share a column.
type Summary struct {
	Classes    Class
	LongestGap float32 // in milliseconds, or NoGap
}

// Has reports whether any of the events is of any of the classes.
func (s Summary) Has(classes Class) bool { return s.Classes&classes != 0 }

func (s *Summary) add(other Summary) {
	s.Classes |= other.Classes
	s.LongestGap = max(s.LongestGap, other.LongestGap)
}

func summarise(event *probe.Event) Summary {
	summary := Summary{Classes: Classify(event), LongestGap: NoGap}
	if event.HasGap {
		summary.LongestGap = float32(units.Ms(event.Gap))
	}
	return summary
}
