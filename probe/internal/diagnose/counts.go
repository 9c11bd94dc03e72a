package diagnose

import "fmt"

func batched(in *ruleInput) []Finding {
	c := in.Counts
	mean := float64(c.WindowTokens) / float64(max(c.WindowEvents, 1))
	if c.WindowEvents < minBatchedEvents || 2*c.MultiTokenEvents <= c.OutputEvents || mean < minBatchedTokens {
		return nil
	}
	return []Finding{{
		Summary:  fmt.Sprintf("Batched: %.1f tokens an event.", mean),
		Evidence: fmt.Sprintf("%d of %d output events hold several tokens, %.1f on average.", c.MultiTokenEvents, c.OutputEvents, mean),
		Advice: "Normal at some vendors, and with speculative decoding or a stream interval. " +
			"The gaps are what a reader feels; the time per token is derived, not observed.",
	}}
}

func countMismatch(in *ruleInput) []Finding {
	c := in.Counts
	low, high := min(c.WindowTokens, c.WindowEstimate), max(c.WindowTokens, c.WindowEstimate)
	if !c.HasUncheckedServerCount || c.ToolCalls > 0 || high-low < mismatchTokens || float64(high) < mismatchFactor*float64(low) {
		return nil
	}
	return []Finding{{
		Summary: fmt.Sprintf("The server counts %d tokens where the estimate is %d.", c.WindowTokens, c.WindowEstimate),
		Evidence: fmt.Sprintf("The server counts %d tokens in %d output events whose text is about %d.",
			c.WindowTokens, c.WindowEvents, c.WindowEstimate),
		Advice: "Another vocabulary, unreported reasoning, or a gateway that guesses usage. The rates use the server's count; try --tokenizer.",
	}}
}
