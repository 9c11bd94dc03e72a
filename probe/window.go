package probe

import (
	"math"

	"tokbeat/probe/internal/diagnose"
)

const (
	// A server is taken to send one token a chunk if there are at least minChunksToMatch chunks, and its count differs
	// from their number by at most countSlack tokens or countSlackShare of that number.
	minChunksToMatch = 20
	countSlack       = 2 // Servers count an end-of-text token or two that have no chunk.
	countSlackShare  = 0.02

	// Reasoning text shorter than this share of its reported count is a summary of the real reasoning.
	summaryShare = 0.7
	// If the server gives no reasoning count, output this many times the estimate must include hidden reasoning.
	unseenFactor = 1.5
)

// A Window is the part of the output that the decode rate is taken over.
type Window struct {
	// Hidden is true if reasoning was generated but not streamed.
	// The window is then the answer and tool events alone.
	Hidden bool   `json:"hidden_reasoning"`
	Tokens Figure `json:"tokens"`
	Span   Figure `json:"span_ms"` // G in the formulas: from the window's first chunk to its last

	// Total is the count behind the end-to-end rate: the ledger's Output, unless that cannot be right.
	// It has a caveat only if the server's count is distrusted.
	Total Figure `json:"e2e_tokens"`

	// Start is the first chunk's time on the stream's own clock, in milliseconds.
	Start float64 `json:"-"`
	// Untimed counts the chunks that are left out of it because they have no time.
	Untimed int `json:"untimed_chunks,omitempty"`
}

// A windowScope says which chunks are in the decode window, and how many tokens each is taken to hold.
type windowScope struct {
	hasHiddenReasoning bool
	isOneTokenPerChunk bool // the server's count shows it, whatever the tokenizer says
	meanChunkTokens    int  // if it is not 0, it takes the place of the counts that came with the chunks
}

func (w windowScope) contains(e *Event) bool { return w.hasChannelOf(e) && !e.IsUntimed }

// hasChannelOf reports whether an event is a chunk of a kind that the window covers.
func (w windowScope) hasChannelOf(e *Event) bool {
	return e.IsOutput() && (!w.hasHiddenReasoning || e.hasAnswerOrTool())
}

func (w windowScope) tokensOf(e *Event) (count int, estimated bool) {
	if w.isOneTokenPerChunk && e.Estimated && w.hasChannelOf(e) {
		return 1, false
	}
	if w.meanChunkTokens > 0 && !e.Estimated && e.IsOutput() {
		return w.meanChunkTokens, true
	}
	return e.Tokens, e.Estimated
}

// A decodeWindow is the chunks that the decode rate covers, and the counts that go with them. It has no times.
type decodeWindow struct {
	windowScope
	output    Figure // the count of the whole output, as in the ledger
	e2eTokens Figure // the count behind the end-to-end rate
	tokens    Figure // the count of the window
	estimate  int    // the tokenizer's count of the window's text
	chunks    int    // in the window
	untimed   int    // the chunks that are left out of it because they have no time

	serverCount diagnose.ServerCount
}

func (w *decodeWindow) public(d decoding) Window {
	return Window{
		Hidden: w.hasHiddenReasoning, Tokens: w.tokens, Span: d.span, Total: w.e2eTokens, Start: d.start,
		Untimed: w.untimed,
	}
}

// chooseWindow decides which chunks the decode rate covers, and how many tokens they hold.
func chooseWindow(s *survey, output Figure) *decodeWindow {
	w := &decodeWindow{output: output, e2eTokens: output, tokens: output}
	w.estimate, w.chunks = s.totalEstimate(), s.chunks.count
	if output.Source != SourceServer { // Any other count is of what was streamed, so it hides nothing.
		return w
	}
	count, reasoning := int(output.Value)-s.facts.Unstreamed.Value, s.facts.ReasoningTokens.Value
	isSummary := s.facts.Summarised || float64(s.estimates[reasoningChannel]) < summaryShare*float64(reasoning)
	if w.hasHiddenReasoning = reasoning > 0 && isSummary; w.hasHiddenReasoning {
		count -= reasoning
		w.leaveOutReasoning(s)
	}
	w.tokens = countFrom(SourceServer, count)
	w.isOneTokenPerChunk = !s.facts.SeveralChoices && matchesChunks(count, w.chunks)
	hidesUncounted := reasoning <= 0 && impliesHiddenReasoning(s, count)
	w.checkServerCount(s, hidesUncounted)
	if hidesUncounted && !w.serverCount.IsSummed {
		w.hasHiddenReasoning = true
		w.leaveOutReasoning(s)
	}
	if hidesUncounted || count < 1 || s.facts.SeveralChoices {
		w.tokens = countFrom(sourceEstimate, w.estimate)
	}
	w.e2eTokens = countForEndToEnd(s, w)
	return w
}

func (w *decodeWindow) leaveOutReasoning(s *survey) {
	w.estimate, w.chunks = w.estimate-s.estimates[reasoningChannel], s.answerOrTool.count
}

// impliesHiddenReasoning reports whether a server's count is so far above the text that only reasoning explains it.
func impliesHiddenReasoning(s *survey, count int) bool {
	showsReasoning := s.emptyReasoning.count > 0 || s.texts[reasoningChannel] != ""
	hasOtherCause := s.textlessChunks > 0 || s.facts.ToolCalls > 0 || s.facts.SeveralChoices ||
		s.unread.likely.count > 0 || matchesChunks(count, s.chunks.count)
	return showsReasoning && !hasOtherCause && float64(count) > unseenFactor*float64(s.totalEstimate())
}

func matchesChunks(count, chunks int) bool {
	slack := max(countSlack, countSlackShare*float64(chunks))
	return chunks >= minChunksToMatch && math.Abs(float64(count-chunks)) <= slack
}
