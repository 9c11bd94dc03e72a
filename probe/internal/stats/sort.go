package stats

import (
	"math"
	"slices"
)

const (
	// fewestForRadixSort is the number of samples below which a radix sort's tables cost more than they save.
	fewestForRadixSort = 4096
	// The radix sort orders the leading 33 bits of each sample, in three passes over a digit of 11 bits.
	// The number of passes must be odd, so that the last one writes to the caller's slice.
	radixPasses  = 3
	digitBits    = 11
	digitValues  = 1 << digitBits
	trailingBits = 64 - radixPasses*digitBits
)

// Sort puts samples in rising order. Each seek in a long stream sorts all its gaps several times while the user waits,
// so many samples get a radix sort. BenchmarkSort compares it with slices.Sort.
func Sort(samples []float64) {
	// Floats are in the order of their bits only if none has its sign bit set.
	if len(samples) < fewestForRadixSort || slices.ContainsFunc(samples, math.Signbit) {
		slices.Sort(samples)
		return
	}
	sortByLeadingBits(samples)
	// Only samples that share their leading bits can still be out of order, and those now stand together.
	for start, end := 0, 1; start < len(samples); end++ {
		if end == len(samples) || leadingBits(samples[end]) != leadingBits(samples[start]) {
			slices.Sort(samples[start:end])
			start = end
		}
	}
}

func leadingBits(sample float64) uint64 { return math.Float64bits(sample) >> trailingBits }

// sortByLeadingBits is a radix sort, from the least significant digit to the most.
func sortByLeadingBits(samples []float64) {
	from, to := slices.Clone(samples), samples
	for pass := range radixPasses {
		digit := func(sample float64) uint64 { return leadingBits(sample) >> (pass * digitBits) % digitValues }
		var nextPlace [digitValues + 1]int // by digit, once the counts have been added up
		for _, sample := range from {
			nextPlace[digit(sample)+1]++
		}
		for i := range digitValues {
			nextPlace[i+1] += nextPlace[i]
		}
		for _, sample := range from {
			to[nextPlace[digit(sample)]] = sample
			nextPlace[digit(sample)]++
		}
		from, to = to, from
	}
}
