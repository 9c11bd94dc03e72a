package wire

import (
	"github.com/tidwall/gjson"
)

// Kind is what an event is for.
type Kind string

// The kinds of event. The first three carry text, or would if they were not empty.
const (
	Answer    Kind = "answer"
	Reasoning Kind = "reasoning"
	Tool      Kind = "tool"
	Role      Kind = "role"
	Ping      Kind = "ping"
	Usage     Kind = "usage"
	Finish    Kind = "finish"
	Done      Kind = "done"
	Remark    Kind = "comment"
	Meta      Kind = "meta" // metadata that the dialect is known to send
	Error     Kind = "error"
	Unknown   Kind = "unknown"
	Malformed Kind = "malformed"
)

// Decoded is what one message says.
type Decoded struct {
	Kind                    Kind
	Answer, Reasoning, Tool string
	Detail                  string // what to show for an event with no text
	Tokens                  int    // the stream's own count for this event, or 0

	MarksReasoning bool // it is of a reasoning kind, or has a reasoning field
	MarksTool      bool // it starts or continues a tool call
	NoChoices      bool // it is about the reply as a whole, like OpenAI's usage event

	// Unread is the field or type of something in the event that may be output and is not read, such as an image.
	Unread string

	CallParts  []CallPart
	ServerTool ServerTool
	Recap      Recap
	CreatedAt  string // the server's own time for this event, in RFC 3339

	isCopy       bool // it holds the whole reply, which earlier events have streamed
	repeatsCalls bool // it is a copy, and those events had the tool calls too

	running Reported[int] // the visible tokens so far, if this event gives usage
}

// A Recap is the text that a closing event repeats. Earlier events should have carried all of it.
type Recap struct{ Answer, Reasoning, Tool string }

// HasText reports whether this is an output event.
func (m *Decoded) HasText() bool { return m.Answer != "" || m.Reasoning != "" || m.Tool != "" }

func (m *Decoded) addReasoning(text string) {
	m.MarksReasoning = true
	m.Reasoning += text
}

// noteUnread sets Unread, unless it is set. Reports show the name, so one that might be the model's text is replaced.
func (m *Decoded) noteUnread(name string) {
	switch {
	case m.Unread != "":
	case name != "" && protocolWord.MatchString(name):
		m.Unread = name
	default:
		m.Unread = "unnamed"
	}
}

// Reported is a number that a server may leave out.
type Reported[T int | float64] struct {
	Value T
	Known bool
}

// maxReported rules out numbers that can only be mistakes, and would overflow sums.
const maxReported = 1e15

// take keeps field's value times scale if it is a plausible number, and reports whether it was.
func (r *Reported[T]) take(field gjson.Result, scale float64) bool {
	if field.Type != gjson.Number || field.Num < 0 || field.Num > maxReported {
		return false
	}
	*r = Reported[T]{T(field.Num * scale), true}
	return true
}

// add is take for a field that counts on top of what r holds.
func (r *Reported[T]) add(field gjson.Result) {
	if more := (Reported[T]{}); more.take(field, 1) {
		*r = Reported[T]{r.Value + more.Value, true}
	}
}

// Facts is what the events so far have said about the reply as a whole.
type Facts struct {
	Dialect    string
	Model      string
	ResponseID string
	Error      string

	// Fields are where the text is taken from, if no dialect reads it.
	Fields TextFields

	Finish       string
	FinishDetail string // what the server adds to its finish reason

	// Input includes cached tokens, and Output includes reasoning tokens.
	Input, Cached, Output, ReasoningTokens Reported[int]
	// Unstreamed is the part of Output that is neither text nor reasoning: images, audio and rejected predictions.
	Unstreamed Reported[int]

	LoadMs, QueueMs, PrefillMs, TPOTMs Reported[float64]
	DecodeMs                           Reported[float64] // the server's time for all of Output

	ToolCalls      int
	Terminated     bool // nothing more can come, so there is no need to wait for the connection to close
	Cancelled      bool // the server says that the reply was stopped on purpose
	StaleUsage     bool // text has come since Output was reported
	SeveralChoices bool // usage covers choices that are not inspected
	Summarised     bool // the reasoning text is a summary of the reasoning
	Cumulative     bool // the dialect's events hold all the text so far
	Whole          bool // the body is one ordinary reply
}

// Scales from a server's unit to milliseconds.
const (
	fromSeconds = 1e3
	fromNanos   = 1e-6
)
