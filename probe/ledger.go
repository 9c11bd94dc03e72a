package probe

import (
	"fmt"

	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// The sources of a token count, the best first.
const (
	SourceServer   = "server"   // the usage that the server reported
	sourceNative   = "native"   // the sum of the counts that came with the chunks
	sourceEstimate = "estimate" // the tokenizer's count of the text
)

// A Ledger sets the server's token counts beside the estimate.
type Ledger struct {
	Input     Figure `json:"input"`
	Cached    Figure `json:"cached"`
	Output    Figure `json:"output"` // N in the formulas, from the best source there is
	Reasoning Figure `json:"reasoning"`
	Estimate  Figure `json:"estimate"`
	// Unstreamed is the part of Output that never came as text: images, audio and rejected predictions.
	Unstreamed Figure `json:"unstreamed"`

	// Explanation accounts for a difference between these counts and the number of chunks.
	Explanation string `json:"explanation"`
}

func reportedFigure[T int | float64](number wire.Reported[T]) Figure {
	if !number.Known {
		return Unknown("not reported")
	}
	return Known(float64(number.Value))
}

func countFrom(source string, count int) Figure {
	return Figure{Value: float64(count), Known: true, Source: source, Estimated: source == sourceEstimate}
}

// countTokens returns the ledger without its explanation, which needs the decode window.
func countTokens(s *survey) Ledger {
	return Ledger{
		Input:      reportedFigure(s.facts.Input),
		Cached:     reportedFigure(s.facts.Cached),
		Output:     countOutput(s),
		Reasoning:  reportedFigure(s.facts.ReasoningTokens),
		Estimate:   estimateOutput(s),
		Unstreamed: reportedFigure(s.facts.Unstreamed),
	}
}

func countOutput(s *survey) Figure {
	switch {
	case s.facts.Output.Known && !s.facts.StaleUsage:
		return countFrom(SourceServer, s.facts.Output.Value)
	case s.chunks.count == 0:
		return Unknown(s.whyNoOutput())
	case s.hasNativeCounts:
		return countFrom(sourceNative, s.chunkTokens)
	case s.uncountedChunks > 0:
		return Unknown(reasonNoCounts)
	case s.textlessChunks > 0: // Some chunks have only a count and the others only text, so each gives what it has.
		return countFrom(sourceEstimate, s.chunkTokens)
	}
	return countFrom(sourceEstimate, s.totalEstimate())
}

func estimateOutput(s *survey) Figure {
	estimate := Known(float64(s.totalEstimate()))
	switch {
	case s.textlessChunks > 0:
		estimate = Unknown(reasonNoText)
	case s.isUnknownFormat():
		estimate = Unknown(s.whyNoOutput())
	}
	estimate.Tokenizer = s.tokenizer().Name()
	return estimate
}

// explainLedger says in a line why the counts differ, or that they do not.
func explainLedger(s *survey, w *decodeWindow, multiTokenEvents int) string {
	if !w.output.Known {
		return ""
	}
	line := explainOutputCount(s, w)
	if multiTokenEvents > 0 {
		chunks := units.Count(s.chunks.count, "output event")
		line += fmt.Sprintf(" %d of %s held several tokens.", multiTokenEvents, chunks)
	}
	return line
}

func explainOutputCount(s *survey, w *decodeWindow) string {
	const (
		unstreamedFormat = "Of %.0f output tokens, %d are images, audio or rejected predictions, " +
			"which never come as text; the decode rate counts %.0f."
		hiddenFormat = "Of %.0f output tokens, %.0f came as answer or tool text; " +
			"the rest is reasoning that was not streamed in full."
		otherFormat = "The server counts %+d against the estimate: another vocabulary, or control tokens with no text."
	)
	overEstimate := int(w.output.Value) - s.totalEstimate()
	switch {
	case w.output.Source == sourceNative:
		return "The server has sent no usage, so N is the sum of the stream's per-event counts."
	case w.output.Source == sourceEstimate:
		return "The server has sent no usage, so N is the tokenizer's estimate."
	case s.facts.SeveralChoices:
		return "Usage covers several choices; the rates use the estimate for the first."
	case w.e2eTokens.Caveat != "":
		return "The server's count is far from both the estimate and the events, so the rates use the estimate."
	case s.facts.Unstreamed.Value > 0:
		return fmt.Sprintf(unstreamedFormat, w.output.Value, s.facts.Unstreamed.Value, w.tokens.Value)
	case w.hasHiddenReasoning:
		return fmt.Sprintf(hiddenFormat, w.output.Value, w.tokens.Value)
	case s.textlessChunks > 0:
		return "There is no text to check the server's count against."
	case overEstimate == 0:
		return "The server's count and the estimate agree."
	case w.isOneTokenPerChunk:
		return "The server sends one token an event, in another vocabulary than the estimate's."
	case unreadInWindow(s, w).count > 0:
		return "The server may also count " + s.describeUnread() + "."
	case s.facts.ToolCalls > 0 && overEstimate > 0:
		return "The server also counts a tool call's name and syntax, which the estimate cannot see."
	}
	return fmt.Sprintf(otherFormat, overEstimate)
}
