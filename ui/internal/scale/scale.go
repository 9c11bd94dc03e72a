// Package scale chooses the round numbers of an axis and the buckets of a histogram, for the terminal and for HTML.
package scale

import (
	"math"

	"tokbeat/probe"
)

// RoundStep is the smallest of …, 0.5, 1, 2, 5, 10, 20, … that is at least size.
func RoundStep(size float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(size)))
	for _, factor := range []float64{1, 2, 5} {
		if decade*factor >= size {
			return decade * factor
		}
	}
	return decade * 10
}

// GapAxisTop is the top of a chart of gaps, in milliseconds, given the longest gap that the chart shows.
// It leaves room above the median, so that an even stream does not fill the whole height and look like a stall.
func GapAxisTop(longest float64, gaps probe.Distribution) float64 {
	const headroom = 2.5
	return max(longest, headroom*gaps.P50)
}
