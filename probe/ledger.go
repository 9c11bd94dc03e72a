package probe

import (
	"fmt"
	"math"

	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// The sources of a token count, the best first.
const (
	SourceServer   = "server"
	sourceNative   = "native"
	sourceEstimate = "estimate"
)

const (
	// A server that sends one token an event is believed once this many events match its count.
	oneToOneEvents, oneToOneSlack, oneToOneShare = 20, 2, 0.02
	// Reasoning text shorter than this share of its reported count is a summary.
	summaryShare = 0.7
	// With no reasoning count, output this many times the estimate must include unseen reasoning.
	unseenFactor = 1.5
	// A count this many times off both the estimate and the events is suspect.
	miscountFactor = 2
	// N − R is suspect sooner, because R is often rounded down.
	roundedFactor = 1.15
)

// A Ledger sets the server's token counts beside the estimate.
type Ledger struct {
	Input     Figure `json:"input"`
	Cached    Figure `json:"cached"`
	Output    Figure `json:"output"` // N, from the best source there is
	Reasoning Figure `json:"reasoning"`
	Estimate  Figure `json:"estimate"`
	// Unstreamed is the part of Output that never came as text: images, audio and rejected predictions.
	Unstreamed Figure `json:"unstreamed"`

	// Explanation accounts for a difference between these, the events and the reads.
	Explanation string `json:"explanation"`
}

// A Window is the part of the output that the decode rate is taken over.
type Window struct {
	// Hidden is true if reasoning was generated but not streamed.
	// The window is then the answer and tool events alone.
	Hidden bool   `json:"hidden_reasoning"`
	Tokens Figure `json:"tokens"`
	Span   Figure `json:"span_ms"` // G

	// Total is the count behind the end-to-end rate: N, unless N cannot be right.
	Total Figure `json:"e2e_tokens"`

	// Start is the first event's time on the stream's own clock, in milliseconds.
	Start float64 `json:"-"`

	estimate, events int
}

func reported[T int | float64](number wire.Reported[T]) Figure {
	if !number.Known {
		return Unknown("not reported")
	}
	return Known(float64(number.Value))
}

func countFrom(source string, count int) Figure {
	return Figure{Value: float64(count), Known: true, Source: source, Estimated: source == sourceEstimate}
}

func (a *analysis) totalEstimate() int {
	return a.estimates[reasoningChannel] + a.estimates[answerChannel] + a.estimates[toolChannel]
}

func (a *analysis) countTokens() {
	t, f := &a.Tokens, a.facts
	t.Input, t.Cached, t.Reasoning = reported(f.Input), reported(f.Cached), reported(f.ReasoningTokens)
	t.Estimate, t.Unstreamed = Known(float64(a.totalEstimate())), reported(f.Unstreamed)
	switch {
	case f.Output.Known && !f.StaleUsage:
		t.Output = countFrom(SourceServer, f.Output.Value)
	case a.output.count == 0:
		t.Output = Unknown(a.whyNoOutput())
	case a.allNative:
		t.Output = countFrom(sourceNative, a.nativeTokens)
	case a.uncounted > 0:
		t.Output = Unknown(noCounts)
	case a.textless > 0:
		t.Output = countFrom(sourceEstimate, a.nativeTokens)
	default:
		t.Output = countFrom(sourceEstimate, a.totalEstimate())
	}
	if a.unrecognised() {
		t.Estimate = Unknown(a.whyNoOutput())
	}
	if a.textless > 0 {
		t.Estimate = Unknown(noText)
	}
	t.Estimate.Tokenizer = tokenizerFor(a.log.Header.Tokenizer).Name()
	a.chooseWindow()
}

func (a *analysis) whyNoOutput() string {
	switch {
	case a.unrecognised():
		return "the events are in no known dialect"
	case a.unread.likely.count > 0:
		return "there is only " + a.describeUnread()
	case a.Ending.Kind == Streaming:
		return "no token yet"
	}
	return "no tokens"
}

// chooseWindow decides which events the decode rate covers, and how many tokens they hold.
func (a *analysis) chooseWindow() {
	w, n := &a.Window, a.Tokens.Output
	w.Total, w.Tokens = n, n
	w.estimate, w.events = a.totalEstimate(), a.output.count
	if n.Source != SourceServer {
		return
	}
	count, reasoning := int(n.Value)-a.facts.Unstreamed.Value, a.facts.ReasoningTokens.Value
	unseen := false
	if reasoning > 0 {
		w.Hidden = a.facts.Summarised || float64(a.estimates[reasoningChannel]) < summaryShare*float64(reasoning)
	} else {
		unseen = a.hasReasoningEvents && a.textless == 0 && a.facts.ToolCalls == 0 && !a.facts.SeveralChoices &&
			a.unread.likely.count == 0 && float64(count) > unseenFactor*float64(w.estimate) && !matchesEvents(count, w.events)
		w.Hidden = unseen
	}
	if w.Hidden {
		count -= reasoning
		w.estimate, w.events = w.estimate-a.estimates[reasoningChannel], a.visible.count
	}
	w.Tokens = countFrom(SourceServer, count)
	if unseen || count < 1 || a.facts.SeveralChoices {
		w.Tokens = countFrom(sourceEstimate, w.estimate)
	}
	if n.Value < 1 || a.facts.SeveralChoices {
		w.Total = countFrom(sourceEstimate, a.totalEstimate())
	}
	a.oneToOne = w.Tokens.Source == SourceServer && matchesEvents(count, w.events)
}

func matchesEvents(count, events int) bool {
	return events >= oneToOneEvents && math.Abs(float64(count-events)) <= max(oneToOneSlack, oneToOneShare*float64(events))
}

// hasUncheckedCount reports whether the window's count is the server's, and nothing else confirms or explains it.
func (a *analysis) hasUncheckedCount() bool {
	w := a.Window
	isSumOfEvents := a.allNative && math.Abs(w.Tokens.Value-float64(a.nativeTokens)) <= oneToOneSlack
	return w.Tokens.Source == SourceServer && a.textless == 0 && !a.oneToOne && !isSumOfEvents && a.unreadInWindow().count == 0
}

// miscounted reports whether the server's count for the window is far from all other evidence.
func (a *analysis) miscounted() bool {
	w := a.Window
	if !a.hasUncheckedCount() || a.facts.ToolCalls > 0 {
		return false
	}
	high := float64(miscountFactor)
	if w.Hidden {
		high = roundedFactor
	}
	return w.Tokens.Value*miscountFactor < float64(min(w.estimate, w.events)) || w.Tokens.Value > high*float64(max(w.estimate, w.events))
}

// explainLedger says in a line why the counts differ, or that they do not.
func (a *analysis) explainLedger() string {
	n, w, c := a.Tokens.Output, a.Window, a.Counts
	var line string
	switch difference := int(n.Value) - a.totalEstimate(); {
	case !n.Known:
		return ""
	case n.Source != SourceServer:
		line = "The server has sent no usage, so N is the " + map[string]string{
			sourceNative: "sum of the stream's per-event counts.", sourceEstimate: "tokenizer's estimate.",
		}[n.Source]
	case a.facts.SeveralChoices:
		line = "Usage covers several choices; the rates use the estimate for the first."
	case a.facts.Unstreamed.Value > 0:
		line = fmt.Sprintf("Of %.0f output tokens, %d are images, audio or rejected predictions, which never come as text; "+
			"the decode rate counts %.0f.", n.Value, a.facts.Unstreamed.Value, w.Tokens.Value)
	case w.Hidden:
		line = fmt.Sprintf("Of %.0f output tokens, %.0f came as answer or tool text; the rest is reasoning that was not streamed in full.", n.Value, w.Tokens.Value)
	case a.textless > 0:
		line = "There is no text to check the server's count against."
	case difference == 0:
		line = "The server's count and the estimate agree."
	case a.oneToOne:
		line = "The server sends one token an event, in another vocabulary than the estimate's."
	case a.unreadInWindow().count > 0:
		line = "The server may also count " + a.describeUnread() + "."
	case a.facts.ToolCalls > 0 && difference > 0:
		line = "The server also counts a tool call's name and syntax, which the estimate cannot see."
	case a.miscounted():
		line = "The server's count is far from both the estimate and the events: it may be wrong."
	default:
		line = fmt.Sprintf("The server counts %+d against the estimate: another vocabulary, or control tokens with no text.", difference)
	}
	if c.MultiTokenEvents > 0 {
		line += fmt.Sprintf(" %d of %s held several tokens.", c.MultiTokenEvents, units.Count(c.OutputEvents, "output event"))
	}
	return line
}
