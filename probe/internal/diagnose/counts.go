package diagnose

import "fmt"

// batched notes a stream in which most events hold several tokens.
func batched(in *ruleInput) []Finding {
	c := in.Counts
	mean := float64(c.WindowTokens) / float64(max(c.WindowEvents, 1))
	mostHoldSeveral := 2*c.MultiTokenEvents > c.OutputEvents
	if c.WindowEvents < minBatchedEvents || !mostHoldSeveral || mean < minBatchedTokens {
		return nil
	}
	return []Finding{{
		Summary: fmt.Sprintf("Batched: %.1f tokens an event.", mean),
		Evidence: fmt.Sprintf("%d of %d output events hold several tokens, %.1f on average.",
			c.MultiTokenEvents, c.OutputEvents, mean),
		Advice: "Normal at some vendors, and with speculative decoding or a stream interval. " +
			"The gaps are what a reader feels; the time per token is derived, not observed.",
	}}
}

// countMismatch notes a server's count that is far from the estimate. It passes over a reply with tool calls, whose
// count includes markup that is not streamed.
func countMismatch(in *ruleInput) []Finding {
	c := in.Counts
	low, high := min(c.WindowTokens, c.WindowEstimate), max(c.WindowTokens, c.WindowEstimate)
	areFarApart := high-low >= mismatchTokens && float64(high) >= mismatchFactor*float64(low)
	if !c.HasUncheckedServerCount || c.ToolCalls > 0 || !areFarApart {
		return nil
	}
	return []Finding{{
		Summary: fmt.Sprintf("The server counts %d tokens where the estimate is %d.", c.WindowTokens, c.WindowEstimate),
		Evidence: fmt.Sprintf("The server counts %d tokens in %d output events whose text is about %d.",
			c.WindowTokens, c.WindowEvents, c.WindowEstimate),
		Advice: "Another vocabulary, unreported reasoning, or a gateway that guesses usage. " +
			"The rates use the server's count; try --tokenizer.",
	}}
}
