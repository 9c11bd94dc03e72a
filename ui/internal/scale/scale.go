// Package scale chooses the round numbers of an axis and the buckets of a histogram, for the terminal and for HTML.
package scale

import (
	"math"
	"slices"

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

// GapChartTop is the top of a chart of gaps, in milliseconds, given the height of each of its bars. A negative height
// is no bar. A bar far above the usual one is left to pass the top, so that one stall does not flatten all the others.
// There is room above the median gap, so that an even stream does not fill the whole height and look like a stall.
func GapChartTop(bars []float64, gaps probe.Distribution) float64 {
	const headroom, farAbove = 2.5, 4
	bars = slices.DeleteFunc(slices.Sorted(slices.Values(bars)), func(bar float64) bool { return bar < 0 })
	if len(bars) == 0 {
		return headroom * gaps.P50
	}
	usualBar := max(bars[(len(bars)-1)/2], gaps.P50)
	// In a long stream a bar is the longest of many gaps, so the room goes above that, if that is near the median.
	top, limit := headroom*min(usualBar, 2*gaps.P50), farAbove*usualBar
	if limit == 0 { // most chunks came together, so there is no usual gap to keep in view
		return max(top, bars[len(bars)-1])
	}
	for _, bar := range bars {
		if bar <= limit {
			top = max(top, bar)
		}
	}
	return top
}
