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

// countMismatch notes a server's count that is far from the estimate.
func countMismatch(in *ruleInput) []Finding {
	c := in.Counts.Server
	low, high := min(c.Tokens, c.Estimate), max(c.Tokens, c.Estimate)
	if high-low < MismatchTokens || float64(high) < mismatchFactor*float64(low) {
		return nil
	}
	advice := "Another vocabulary may explain that, so the rates use the server's count; try --tokenizer."
	if c.IsSummed {
		advice = "That is about the sum of the running totals, so a server or a gateway seems to add up " +
			"each event's usage where it should keep the last. The rates use the estimate; check what is billed."
	} else if c.IsDistrusted {
		advice = "Unreported reasoning, a gateway that miscounts, or a very different vocabulary. " +
			"The decode rate uses the estimate."
	}
	return []Finding{{
		Summary: fmt.Sprintf("The server counts %d tokens where the estimate is %d.", c.Tokens, c.Estimate),
		Evidence: fmt.Sprintf("The server counts %d tokens in %d output events whose text is about %d.",
			c.Tokens, c.Events, c.Estimate),
		Advice: advice,
	}}
}
