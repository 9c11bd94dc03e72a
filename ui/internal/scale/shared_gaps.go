package scale

import "tokbeat/probe"

// Gaps is a scale for the gaps of several streams, on which one length has one height and one colour.
type Gaps struct {
	probe.GapLimits
	Top float64 // of a linear chart, in milliseconds
}

// SharedGaps returns the scale for the two sides of a comparison. Its top is the longest gap of either, within limits:
// gaps that no reader would notice never fill the chart, and one very long stall does not flatten all the others.
func SharedGaps(a, b *probe.Report) Gaps {
	const mostTimesLong = 4
	limits := probe.SharedGapLimits(a, b)
	return Gaps{limits, min(max(a.Gaps.Max, b.Gaps.Max, limits.Long), mostTimesLong*limits.Long)}
}
