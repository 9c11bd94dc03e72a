package diagnose

import "fmt"

func hiddenReasoning(s *subject) []Finding {
	if !s.Hidden {
		return nil
	}
	hidden := max(0, s.Output-s.WindowTokens)
	var moments []float64
	if len(s.Arrivals) > 0 {
		moments = append(moments, s.Arrivals[0].At)
	}
	return one(fmt.Sprintf("%d tokens of reasoning were generated but not streamed.", hidden),
		fmt.Sprintf("The server counts %d output tokens, and %d came as answer or tool text.", s.Output, s.WindowTokens),
		"The decode rate counts only those that came; dividing them all by the visible window would inflate it. "+
			"To shorten the wait, lower the reasoning effort.", moments...)
}

func batched(s *subject) []Finding {
	mean := float64(s.WindowTokens) / float64(max(s.WindowEvents, 1))
	if s.WindowEvents < batchedEvents || 2*s.MultiTokenEvents <= s.OutputEvents || mean < batchedTokens {
		return nil
	}
	return one(fmt.Sprintf("Batched: %.1f tokens an event.", mean),
		fmt.Sprintf("%d of %d output events hold several tokens, %.1f on average.", s.MultiTokenEvents, s.OutputEvents, mean),
		"Normal at some vendors, and with speculative decoding or a stream interval. "+
			"The gaps are what a reader feels; the time per token is derived, not observed.")
}

func countMismatch(s *subject) []Finding {
	low, high := min(s.WindowTokens, s.WindowEstimate), max(s.WindowTokens, s.WindowEstimate)
	if !s.CountIsServers || s.ToolCalls > 0 || high-low < mismatchTokens || float64(high) < mismatchFactor*float64(low) {
		return nil
	}
	return one(fmt.Sprintf("The server counts %d tokens where the estimate is %d.", s.WindowTokens, s.WindowEstimate),
		fmt.Sprintf("The server counts %d tokens in %d output events whose text is about %d.", s.WindowTokens, s.WindowEvents, s.WindowEstimate),
		"Another vocabulary, unreported reasoning, or a gateway that guesses usage. The rates use the server's count; try --tokenizer.")
}
