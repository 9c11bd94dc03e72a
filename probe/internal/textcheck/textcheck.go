// Package textcheck finds what is wrong with a reply's text, whatever its timing.
// Every check takes time in proportion to the text.
package textcheck

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"tokbeat/probe/internal/wire"
)

// The faults, by the ids of their findings.
const (
	BrokenToolCall = "broken-tool-call"
	Duplicated     = "duplicated-text"
	Dropped        = "dropped-text"
	Garbled        = "garbled-text"
	Repetition     = "repetition"
	EmptyAnswer    = "empty-answer"
	LeakedMarkup   = "leaked-markup"
)

// A Fault is one thing wrong, at the first event that shows it.
type Fault struct {
	ID     string
	Event  int    // the Seq of that event
	Detail string // a sentence, which may quote the text
}

// A Reply is the text so far, and the state of its stream.
type Reply struct {
	Answer, Reasoning, Tool Channel
	Calls                   []CallPart

	Finish   Finish
	Complete bool // the stream finished, and did not fail
	Damaged  bool // an event could not be parsed, so text may be missing

	// HasUnreadOutput says that there may be output of a kind that no channel holds, such as audio.
	HasUnreadOutput bool
	// MayBeExcerpt says that the source is a log whose first event is already output, so its start may be missing.
	MayBeExcerpt bool
	// MayBeTrimmed says that the source is a log or a table of bare text, which may not keep a chunk's outer spaces.
	MayBeTrimmed bool
}

// A Finish is the event that gave the finish reason or, if none did, the last one.
type Finish struct {
	Event  int
	Reason string
}

// A Channel is one of the three kinds of text.
type Channel struct {
	Name   string // as it is written in a sentence, such as "the answer"
	Text   string
	Chunks iter.Seq2[int, string] // Text in its pieces, each with its event
	Recaps []Recap
}

// A Recap is a channel's whole text, as a closing event repeats it.
type Recap struct {
	Event int
	Text  string
}

// A CallPart is a part of a tool call, with the event that carried it.
type CallPart struct {
	Event int
	wire.CallPart
}

// Check returns at most one fault of each kind.
func Check(r Reply) (faults []Fault) {
	calls := callsOf(r.Calls)
	channels := []Channel{r.Reasoning, r.Answer, r.Tool}
	// Two calls may rightly have the same arguments, so each is searched for duplicates alone.
	withSeparateCalls := []Channel{r.Reasoning, r.Answer}
	for _, c := range calls {
		withSeparateCalls = append(withSeparateCalls, c.channel())
	}
	for _, fault := range []*Fault{
		brokenToolCall(r, calls), earliest(duplicated, r, withSeparateCalls),
		earliest(dropped, r, channels),
		cmp.Or(earliest(garbled, r, channels), earliest(lostSpaces, r, channels)),
		cmp.Or(earliest(blankRun, r, channels), earliest(repetition, r, channels)),
		emptyAnswer(r), leakedMarkup(r),
	} {
		if fault != nil {
			faults = append(faults, *fault)
		}
	}
	return faults
}

// earliest applies a check to each channel, and returns the fault that came first.
func earliest(check func(Reply, Channel) *Fault, r Reply, channels []Channel) (first *Fault) {
	for _, channel := range channels {
		if channel.Text == "" && len(channel.Recaps) == 0 {
			continue
		}
		if fault := check(r, channel); fault != nil && (first == nil || fault.Event < first.Event) {
			first = fault
		}
	}
	return first
}

// eventAt returns the event that carried a byte of the channel's text.
func (c Channel) eventAt(offset int) int {
	for event, chunk := range c.Chunks {
		if offset -= len(chunk); offset < 0 {
			return event
		}
	}
	return 0
}

// hitLimit reports whether the reply was stopped by its limit on tokens, whichever word the dialect has for that.
func (f Finish) hitLimit() bool {
	reason := strings.ToLower(f.Reason)
	return reason == "length" || reason == "limit" || reason == "max_tokens" || reason == "incomplete"
}

// quote shortens text for a sentence, and escapes whatever a terminal would act on.
func quote(text string) string {
	const longest = 40
	count := 0
	for i := range text {
		if count++; count > longest {
			return strconv.Quote(text[:i]) + "…"
		}
	}
	return strconv.Quote(text)
}

func hasLetter(text string) bool { return strings.IndexFunc(text, unicode.IsLetter) >= 0 }
