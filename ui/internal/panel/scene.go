package panel

import (
	"sort"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A Scene is what one frame shows of a stream.
type Scene struct {
	*Digest // all the events that are known, which in a replay includes those still to come

	// Figures is the analysis up to the playhead. It may trail by a moment.
	Figures *probe.Report

	Now      time.Duration // the playhead
	From, To time.Duration // the timeline's window
	Selected int           // an event's index, or -1
}

// Still is the scene of a whole stream.
func Still(report *probe.Report) Scene {
	digest := NewDigest(report)
	return Scene{Digest: digest, Figures: report, Now: digest.End(), To: digest.End(), Selected: -1}
}

// Shown is how many events have arrived by the playhead.
func (s Scene) Shown() int { return s.ArrivedBy(s.Now) }

// Focus is the selected event, or else the latest, or -1.
func (s Scene) Focus() int {
	if s.Selected >= 0 {
		return min(s.Selected, s.Shown()-1)
	}
	return s.Shown() - 1
}

// running reports whether more is to come after the playhead.
func (s Scene) running() bool { return s.Report.Ending.Kind == probe.Streaming || s.Now < s.End() }

// A trait is something that the timeline shows of an event.
type trait uint8

const (
	hasAnswer trait = 1 << iota // or tool text
	hasReasoning
	hasMultiAnswer
	hasMultiReasoning
	hasEmptyReasoning
	hasFault
	hasBookkeeping
)

// A mark is an event, or a run of them, reduced to what the timeline needs.
type mark struct {
	traits trait
	gap    float32 // the largest, in milliseconds, or noGap
}

func (m *mark) add(other mark) { m.traits, m.gap = m.traits|other.traits, max(m.gap, other.gap) }

const (
	noGap       = -1
	blockEvents = 64
)

// A Digest indexes a report's events, so that a frame costs the same however many there are.
// It is built outside the frame.
type Digest struct {
	Report *probe.Report

	times  []time.Duration
	tokens []int32 // up to and including each event
	marks  []mark
	blocks []mark
	first  int // index of the first output event, or the number of events
}

// NewDigest gives the events of a source with no times a millisecond each, to keep them in order.
func NewDigest(report *probe.Report) *Digest {
	n := report.Counts.Events
	d := &Digest{Report: report, times: make([]time.Duration, n), tokens: make([]int32, n), marks: make([]mark, n), first: n}
	var tokens int32
	for i := range n {
		event := report.Event(i)
		if tokens += int32(event.Tokens); event.IsOutput() {
			d.first = min(d.first, i)
		}
		d.times[i], d.tokens[i], d.marks[i] = event.At, tokens, markOf(&event)
		if !report.Timed() {
			d.times[i] = time.Duration(i+1) * time.Millisecond
		}
		if i%blockEvents == 0 {
			d.blocks = append(d.blocks, d.marks[i])
		}
		d.blocks[i/blockEvents].add(d.marks[i])
	}
	return d
}

func markOf(e *probe.Event) mark {
	m := mark{traits: hasBookkeeping, gap: noGap}
	if e.HasGap {
		m.gap = float32(units.Ms(e.Gap))
	}
	switch reasoning := e.Kind == probe.KindReasoning; {
	case e.IsMultiToken() && reasoning:
		m.traits = hasMultiReasoning
	case e.IsMultiToken():
		m.traits = hasMultiAnswer
	case e.IsOutput() && reasoning:
		m.traits = hasReasoning
	case e.IsOutput():
		m.traits = hasAnswer
	case e.IsEmptyReasoning:
		m.traits = hasEmptyReasoning
	case e.Kind == probe.KindError || e.Kind == probe.KindMalformed:
		m.traits = hasFault
	}
	return m
}

// Len is the number of events.
func (d *Digest) Len() int { return len(d.times) }

// At is when an event is on the timeline.
func (d *Digest) At(index int) time.Duration { return d.times[index] }

// End is the last moment on the timeline.
func (d *Digest) End() time.Duration {
	if !d.Report.Timed() {
		return time.Duration(d.Len()) * time.Millisecond
	}
	return d.Report.Trace.Duration()
}

// ArrivedBy counts the events up to and including a moment.
func (d *Digest) ArrivedBy(at time.Duration) int {
	return sort.Search(len(d.times), func(i int) bool { return d.times[i] > at })
}

func (d *Digest) tokensBy(at time.Duration) float64 {
	if n := d.ArrivedBy(at); n > 0 {
		return float64(d.tokens[n-1])
	}
	return 0
}

// between sums up the events from one index up to another.
func (d *Digest) between(from, to int) mark {
	sum := mark{gap: noGap}
	for from < to {
		if from%blockEvents == 0 && from+blockEvents <= to {
			sum.add(d.blocks[from/blockEvents])
			from += blockEvents
		} else {
			sum.add(d.marks[from])
			from++
		}
	}
	return sum
}

// lastOutputBy returns when the latest output event came, if any has.
func (d *Digest) lastOutputBy(at time.Duration) (time.Duration, bool) {
	tokens := int32(d.tokensBy(at))
	if tokens == 0 {
		return 0, false
	}
	return d.times[sort.Search(len(d.tokens), func(i int) bool { return d.tokens[i] >= tokens })], true
}

// The tints of a gap, in multiples of the stream's mean gap.
const (
	slowGap, longGap = 2, 4
	// A gap under this many milliseconds is never worth a tint.
	smallGap = 10
)

// gapLevel is 0 for a usual gap, 1 for a slow one and 2 for a long one.
func (d *Digest) gapLevel(ms float64) int {
	usual := d.Report.Gaps.P50
	if usual < d.Report.Gaps.Mean/longGap { // most events come together, so the median says nothing
		usual = d.Report.Gaps.Mean
	}
	switch {
	case ms < smallGap || ms <= slowGap*usual:
		return 0
	case ms <= longGap*usual:
		return 1
	}
	return 2
}

// NextNotable finds the nearest labelled event, fault or long gap in a direction, or returns -1.
func (d *Digest) NextNotable(from, direction int) int {
	const notable = hasMultiAnswer | hasMultiReasoning | hasEmptyReasoning | hasFault
	for i := from + direction; i >= 0 && i < len(d.marks); i += direction {
		if m := d.marks[i]; m.traits&notable != 0 || d.gapLevel(float64(m.gap)) == 2 {
			return i
		}
	}
	return -1
}
