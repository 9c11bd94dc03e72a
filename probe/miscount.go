package probe

import (
	"fmt"
	"math"

	"tokbeat/probe/internal/diagnose"
)

const (
	// A server's count that is this many times off both the estimate and the number of chunks is distrusted.
	miscountFactor = 2
	// The output count less the reasoning count is distrusted sooner, because servers often round the latter down.
	hiddenMiscountFactor = 1.15

	// A count within this factor of the sum of the text's running totals is taken for that sum. It allows for another
	// vocabulary.
	summedFactor = 1.5
	// With fewer chunks than this, a count may be near that sum by chance.
	minSummedChunks = 20
	// This takes its place if tool calls, reasoning or unread output may account for a count of many times the text.
	minSummedChunksInDoubt = 50
)

// checkServerCount sets the server's count for the window beside the text. If it is distrusted, the estimate takes its
// place. mayHideReasoning says that unreported reasoning may explain a count far above the text.
func (w *decodeWindow) checkServerCount(s *survey, mayHideReasoning bool) {
	c := diagnose.ServerCount{Tokens: int(w.tokens.Value), Estimate: w.estimate, Events: w.chunks}
	isSumOfChunks := s.hasNativeCounts && math.Abs(float64(c.Tokens-s.chunkTokens)) <= countSlack
	isConfirmed := w.isOneTokenPerChunk || isSumOfChunks
	if isConfirmed || s.textlessChunks > 0 || s.facts.SeveralChoices || c.Tokens < 1 || c.Events == 0 {
		return
	}
	highFactor := float64(miscountFactor)
	if w.hasHiddenReasoning {
		highFactor = hiddenMiscountFactor
	}
	isTooHigh := float64(c.Tokens) > highFactor*float64(max(c.Estimate, c.Events))
	hasCallSyntax := s.facts.ToolCalls > 0 && c.Tokens > c.Estimate // It is counted, and not streamed.
	isExplained := mayHideReasoning || hasCallSyntax || unreadInWindow(s, w).count > 0
	if addsUpRunningTotals(s, c, isExplained) {
		w.distrustAllUsage(s)
	} else if !isExplained {
		c.IsDistrusted = isTooHigh || c.Tokens*miscountFactor < min(c.Estimate, c.Events)
		w.serverCount = c
	}
	if w.serverCount.IsDistrusted {
		w.tokens = countFrom(sourceEstimate, w.estimate)
	}
}

// addsUpRunningTotals reports whether the server's count is near what comes of adding up, for each chunk, the count of
// the text so far. Those counts rise evenly to the estimate. The window must have its share of the excess, since
// reported reasoning may bring a right count near that sum.
func addsUpRunningTotals(s *survey, window diagnose.ServerCount, isInDoubt bool) bool {
	inflation := float64(s.chunks.count+1) / 2
	count, sum := float64(s.facts.Output.Value), float64(s.totalEstimate())*inflation
	hasEnoughChunks := window.Events >= minSummedChunksInDoubt || !isInDoubt && window.Events >= minSummedChunks
	hasItsShare := summedFactor*float64(window.Tokens) >= inflation*float64(window.Estimate)
	return hasEnoughChunks && hasItsShare && max(count, sum) <= summedFactor*min(count, sum)
}

// distrustAllUsage is for a server that adds up its running totals. Its count of reasoning is then a sum too, and the
// first few rises in its usage pass for the chunks' own counts.
func (w *decodeWindow) distrustAllUsage(s *survey) {
	w.hasHiddenReasoning, w.estimate, w.chunks = false, s.totalEstimate(), s.chunks.count
	w.serverCount = diagnose.ServerCount{
		Tokens: s.facts.Output.Value, Estimate: w.estimate, Events: w.chunks, IsDistrusted: true, IsSummed: true,
	}
	if !s.hasNativeCounts {
		w.meanChunkTokens = max(1, int(math.Round(float64(w.estimate)/float64(w.chunks))))
	}
}

// countForEndToEnd returns the server's whole count, unless the fault in its count for the window is too large to be
// a rounded count of reasoning or a few control tokens. Those were generated, and so belong in the end-to-end rate.
func countForEndToEnd(s *survey, w *decodeWindow) Figure {
	c, total := w.serverCount, int(w.output.Value)
	if total < 1 || s.facts.SeveralChoices {
		return countFrom(sourceEstimate, s.totalEstimate())
	}
	expected := total - c.Tokens + c.Estimate
	isTooHigh := total > miscountFactor*expected && total-expected >= diagnose.MismatchTokens
	if c.IsDistrusted && (isTooHigh || total*miscountFactor < expected) {
		return countFrom(sourceEstimate, expected).withCaveat(describeMiscount(total, expected))
	}
	return w.output
}

func describeMiscount(reported, estimate int) string {
	return fmt.Sprintf("the server's count of %d looks wrong, so the estimate of %d is used", reported, estimate)
}

// TrustedOutput is the count of output tokens to add up and to compare: the ledger's, or the estimate if the server's
// count is distrusted.
func (r *Report) TrustedOutput() Figure {
	if r.Window.Total.Caveat != "" {
		return r.Window.Total
	}
	return r.Tokens.Output
}
