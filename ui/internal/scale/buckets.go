package scale

import (
	"math"
	"sort"
	"strconv"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// Buckets are the rising edges between a histogram's buckets. The first bucket is open below and the last is open
// above, so there is one more bucket than there are edges. Nil means that there is nothing to draw.
type Buckets []float64

// edgesInDecade lists sets of round numbers from 1 up to 10, from the finest set to the coarsest.
var edgesInDecade = [][]float64{
	{1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.4, 2.6, 2.8, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9},
	{1, 1.5, 2, 2.5, 3, 4, 5, 7},
	{1, 1.5, 2, 3, 5},
	{1, 2, 3, 5},
	{1, 2, 5},
	{1, 3},
	{1},
}

// NewBuckets returns at most maxCount buckets with round edges, for distributions in milliseconds.
// The edges are logarithmic, so that one stall does not squeeze all other samples into one bucket.
func NewBuckets(maxCount int, distributions ...probe.Distribution) Buckets {
	low, high := sampleRange(distributions)
	if high == 0 || maxCount < 2 {
		return nil
	}
	edges, isByDecade := finestEdges(low, high, maxCount)
	// If most samples are within one decade, such wide buckets would show nothing of their shape.
	if low, high = bulkRange(distributions); isByDecade && high < 10*low {
		if finer, _ := finestEdges(low, high, maxCount); len(finer) > 0 {
			return finer
		}
	}
	return edges
}

func finestEdges(low, high float64, maxCount int) (edges Buckets, isByDecade bool) {
	for _, factors := range edgesInDecade {
		if edges = roundNumbers(low, high, factors); len(edges) < maxCount {
			return edges, len(factors) == 1
		}
	}
	return edges[len(edges)-maxCount+1:], true // even whole decades are too many, so the lowest share a bucket
}

// bulkRange runs from the lowest first quartile to the highest 90th percentile.
func bulkRange(distributions []probe.Distribution) (low, high float64) {
	low = math.Inf(1)
	for _, d := range distributions {
		if d.N > 0 {
			low, high = min(low, d.P25), max(high, d.P90)
		}
	}
	return low, high
}

// sampleRange is the range that the edges should cover. high is 0 if no sample is above zero.
func sampleRange(distributions []probe.Distribution) (low, high float64) {
	const (
		outlierFactor = 4    // samples this many times beyond the bulk share the first or the last bucket
		margin        = 1.15 // keeps the extreme samples inside the range
		maxRatio      = 300  // below 1 ms, the range stops at high / maxRatio
	)
	low = math.Inf(1)
	for _, d := range distributions {
		if d.N > 0 {
			low = min(low, max(d.Min, d.P25/outlierFactor))
			high = max(high, min(d.Max, outlierFactor*max(d.P90, d.Mean)))
		}
	}
	return max(low/margin, min(high/maxRatio, 1)), high * margin
}

// roundNumbers lists each factor times each power of ten that is above low and at most high.
func roundNumbers(low, high float64, factors []float64) (numbers []float64) {
	for exponent := math.Floor(math.Log10(low)); exponent <= math.Log10(high); exponent++ {
		for _, factor := range factors {
			label := format.Compact(factor * math.Pow(10, exponent))
			number, _ := strconv.ParseFloat(label, 64) // exactly what the label says, which the product may not be
			if number > low && number <= high {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

// Count is the number of buckets.
func (b Buckets) Count() int {
	if len(b) == 0 {
		return 0
	}
	return len(b) + 1
}

// Name labels a bucket: "<10", "10–20" or "≥20".
func (b Buckets) Name(bucket int) string {
	switch bucket {
	case 0:
		return "<" + format.Compact(b[0])
	case len(b):
		return "≥" + format.Compact(b[bucket-1])
	}
	return format.Compact(b[bucket-1]) + "–" + format.Compact(b[bucket])
}

// Shares returns the part of a distribution's samples that is in each bucket, from 0 to 1.
func (b Buckets) Shares(distribution probe.Distribution) []float64 {
	// A sample on an edge belongs to the bucket above, even if rounding left it a little short.
	const tolerance = 1e-9
	samples, shares, counted := distribution.Samples, make([]float64, b.Count()), 0
	for i := range shares {
		below := len(samples)
		if i < len(b) {
			below = sort.SearchFloat64s(samples, b[i]*(1-tolerance))
		}
		shares[i], counted = float64(below-counted)/float64(max(len(samples), 1)), below
	}
	return shares
}
