package index

import (
	"tokbeat/probe"
	"tokbeat/probe/units"
)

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

const labelledClasses = MultiTokenAnswer | MultiTokenReasoning | EmptyReasoning | Fault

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

// A Channel is one of the kinds of text, each of which has a lane on the timeline.
type Channel uint8

// The channels, in the order of their lanes.
const (
	ReasoningChannel Channel = iota
	ToolChannel
	AnswerChannel
	ChannelCount
)

var channelKinds = [ChannelCount]string{probe.KindReasoning, probe.KindTool, probe.KindAnswer}

// String is the Kind of the channel's chunks.
func (c Channel) String() string { return channelKinds[c] }

// NoGap is the LongestGap of events none of which has a gap before it.
const NoGap = -1

// An entry is what the index keeps of one event.
type entry struct {
	gap        float32 // in milliseconds, or NoGap
	call       int32   // the index of the tool call that it is a piece of, or of the first of several
	class      Class
	channel    Channel // ChannelCount unless the event is a chunk
	isSameRead bool
}

func entryOf(event *probe.Event) entry {
	e := entry{gap: NoGap, class: Classify(event), channel: ChannelCount, isSameRead: event.IsSameRead}
	if event.HasGap {
		e.gap = float32(units.Ms(event.Gap))
	}
	for channel := range ChannelCount {
		if event.IsOutput() && event.Kind == channel.String() {
			e.channel = channel
		}
	}
	return e
}

// A Summary is what a timeline needs of the events that share a column.
type Summary struct {
	Classes    Class
	LongestGap float32 // in milliseconds, or NoGap

	Chunks, MultiTokenChunks [ChannelCount]int32
}

// Has reports whether any of the events is of any of the classes.
func (s Summary) Has(classes Class) bool { return s.Classes&classes != 0 }

// AllChunks counts the chunks of every channel.
func (s Summary) AllChunks() int {
	return int(s.Chunks[ReasoningChannel] + s.Chunks[ToolChannel] + s.Chunks[AnswerChannel])
}

func (s *Summary) addEntry(e entry) {
	s.Classes, s.LongestGap = s.Classes|e.class, max(s.LongestGap, e.gap)
	if e.channel < ChannelCount {
		s.Chunks[e.channel]++
		if e.class&(MultiTokenAnswer|MultiTokenReasoning) != 0 {
			s.MultiTokenChunks[e.channel]++
		}
	}
}

func (s *Summary) add(other *Summary) {
	s.Classes, s.LongestGap = s.Classes|other.Classes, max(s.LongestGap, other.LongestGap)
	for channel := range ChannelCount {
		s.Chunks[channel] += other.Chunks[channel]
		s.MultiTokenChunks[channel] += other.MultiTokenChunks[channel]
	}
}

// Summarise combines the events from one index up to, and not including, another.
func (x *EventIndex) Summarise(from, to int) Summary {
	sum := Summary{LongestGap: NoGap}
	for from < to {
		if from%blockSize == 0 && from+blockSize <= to {
			sum.add(&x.blocks[from/blockSize])
			from += blockSize
		} else {
			sum.addEntry(x.entries[from])
			from++
		}
	}
	return sum
}

// Whole is the summary of all the events.
func (x *EventIndex) Whole() Summary { return x.whole }

// AfterLongestGap is the index of the event that follows the longest gap, from one index up to and not including
// another. If none of them has a gap, it is the first.
func (x *EventIndex) AfterLongestGap(from, to int) int {
	longest := from
	for event := from; event < to; event++ {
		if x.entries[event].gap > x.entries[longest].gap {
			longest = event
		}
	}
	return longest
}
