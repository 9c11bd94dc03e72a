package export

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
)

// A replayedText is the reasoning, the answer, or one tool call's arguments. Its arrivals add up to the whole text.
type replayedText struct {
	Class, Name, Detail string
	Arrivals            []arrival

	whole           string
	received, shown int // bytes of whole; those of a character that is not yet complete are not shown
}

// An arrival is the text that came in one millisecond.
type arrival struct {
	At   float64 // in milliseconds
	Text string
}

// textsOf has the reasoning, the answer and then the tool calls, as far as the stream has them.
// Their times count from zero.
func textsOf(r *probe.Report, zero time.Duration) []*replayedText {
	reasoning := &replayedText{Class: probe.KindReasoning, Name: "Reasoning", whole: r.Reasoning}
	answer := &replayedText{Class: probe.KindAnswer, Name: "Answer", whole: r.Answer}
	texts := slices.DeleteFunc([]*replayedText{reasoning, answer}, func(t *replayedText) bool { return t.whole == "" })
	calls := map[*float64]*replayedText{} // by the address of First, since calls may share a name and an id
	for _, call := range r.ToolCalls {
		detail := format.List(call.ID, format.CallTime(r, call))
		calls[call.First] = &replayedText{Class: probe.KindTool, Name: call.Name, Detail: detail, whole: call.Arguments}
		texts = append(texts, calls[call.First])
	}
	last := 0.0
	for i := 0; i < r.Counts.Events && r.Timed(); i++ {
		event := r.Event(i)
		last = math.Round(units.Ms(event.At - zero))
		reasoning.receive(last, event.TextOf(probe.KindReasoning))
		answer.receive(last, event.TextOf(probe.KindAnswer))
		arguments := event.TextOf(probe.KindTool)
		for _, call := range r.ToolCallsOf(event) {
			arguments = calls[call.First].receive(last, arguments)
		}
	}
	for _, text := range texts {
		text.receive(last, text.whole[text.received:])
	}
	return texts
}

// receive takes as much of a chunk as continues the text. It returns the rest, which belongs to the next tool call.
func (t *replayedText) receive(at float64, chunk string) (rest string) {
	size := format.SharedPrefix(t.whole[t.received:], chunk)
	t.received += size
	end := t.received
	for end > t.shown && !canSplit(t.whole, end) {
		end--
	}
	if last := len(t.Arrivals) - 1; last >= 0 && t.Arrivals[last].At == at {
		t.Arrivals[last].Text = t.whole[t.shown-len(t.Arrivals[last].Text) : end]
	} else if end > t.shown {
		t.Arrivals = append(t.Arrivals, arrival{at, t.whole[t.shown:end]})
	}
	t.shown = end
	return chunk[size:]
}

// canSplit is false inside a character or a CRLF, whose halves would each be shown as a fault.
func canSplit(text string, offset int) bool {
	return offset == len(text) || utf8.RuneStart(text[offset]) && !strings.HasPrefix(text[offset-1:], "\r\n")
}
