package probe

import (
	"time"

	"tokbeat/probe/internal/wire"
)

// The labels that an event can have.
const (
	labelMultiToken     = "multi-token"
	labelEmptyReasoning = "empty-reasoning"
	labelSameRead       = "same-read"
	labelUntimed        = "untimed"
)

// The kinds of event that a caller is likely to tell apart. Others are
// role, ping, comment, meta and unknown.
const (
	KindAnswer    = string(wire.Answer)
	KindReasoning = string(wire.Reasoning)
	KindTool      = string(wire.Tool)
	KindUsage     = string(wire.Usage)
	KindFinish    = string(wire.Finish)
	KindDone      = string(wire.Done)
	KindError     = string(wire.Error)
	KindMalformed = string(wire.Malformed)
)

// An Event is one message of the protocol. One that carries output is called a chunk, or an output event.
type Event struct {
	Seq  int           // from 1
	Read int           // the read that completed it, from 1
	At   time.Duration // when that read arrived
	Kind string

	// Text is an output event's reasoning, answer and tool text, in that order.
	// For any other event it is a short description.
	Text string

	// Gap is the time since the output event before. It holds only if HasGap.
	Gap    time.Duration
	Tokens int // 0 unless it is an output event

	HasGap           bool
	Estimated        bool // Tokens is the tokenizer's count
	IsEmptyReasoning bool
	IsSameRead       bool
	IsUntimed        bool // it is in one of the header's UntimedReads, so At is not when it came

	noChoices, isJSON   bool
	isBinary            bool
	hasUnreadOutput     bool
	channelSet          uint8               // has bit 1<<channel set for each channel that it has output in
	textSizes           [channelCount]int32 // of each channel's part of Text
	rawSize, bytesAfter int32               // its bytes end bytesAfter before the end of its read
	createdAt           int64               // the server's own time for it in Unix nanoseconds, or 0
}

// The channels that text comes in.
const (
	reasoningChannel = iota
	answerChannel
	toolChannel
	channelCount
)

// IsOutput reports whether the event is a chunk. Its Text is empty if the source has only its time.
func (e *Event) IsOutput() bool { return e.Tokens > 0 }

// TextOf returns the part of a chunk's Text that is of one kind: KindAnswer, KindReasoning or KindTool.
// In a report that was read back from JSON, all of a chunk's text counts as being of the chunk's own Kind.
func (e *Event) TextOf(kind string) string {
	if e.channelSet == 0 && e.IsOutput() && e.Kind == kind {
		return e.Text
	}
	channel := channelOf(kind)
	if channel < 0 {
		return ""
	}
	var start int32
	for _, size := range e.textSizes[:channel] {
		start += size
	}
	return e.Text[start : start+e.textSizes[channel]]
}

// IsBinary reports whether the event came in a binary frame, so that Report.Raw does not give text for it.
func (e *Event) IsBinary() bool { return e.isBinary }

// IsMultiToken reports whether the event carries more than one token.
func (e *Event) IsMultiToken() bool { return e.Tokens > 1 }

// Labels lists the event's labels, and is never nil.
func (e *Event) Labels() []string {
	labels := []string{}
	if e.IsMultiToken() {
		labels = append(labels, labelMultiToken)
	}
	if e.IsEmptyReasoning {
		labels = append(labels, labelEmptyReasoning)
	}
	if e.IsSameRead {
		labels = append(labels, labelSameRead)
	}
	if e.IsUntimed {
		labels = append(labels, labelUntimed)
	}
	return labels
}

func (e *Event) hasAnswerOrTool() bool {
	return e.hasChannel(answerChannel) || e.hasChannel(toolChannel)
}

func (e *Event) hasChannel(channel int) bool { return e.channelSet&(1<<channel) != 0 }
