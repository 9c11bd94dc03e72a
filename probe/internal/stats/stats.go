// Package stats has the few statistics that figures and findings share.
package stats

import (
	"math"
	"slices"
)

// Sort puts samples in rising order. A long stream's figures are mostly sorting,
// so many samples are first spread by their leading bits, which is several times as fast.
func Sort(samples []float64) {
	const many, bits = 4096, 11
	if len(samples) < many || slices.ContainsFunc(samples, math.Signbit) {
		slices.Sort(samples)
		return
	}
	// Without a sign, floats are in the order of their bits. Three passes order the leading 33.
	from, to := slices.Clone(samples), samples
	const unordered = 64 - 3*bits
	for shift := unordered; shift < 64; shift += bits {
		digit := func(sample float64) uint64 { return math.Float64bits(sample) >> shift % (1 << bits) }
		var next [1<<bits + 1]int
		for _, sample := range from {
			next[digit(sample)+1]++
		}
		for i := range 1 << bits {
			next[i+1] += next[i]
		}
		for _, sample := range from {
			to[next[digit(sample)]] = sample
			next[digit(sample)]++
		}
		from, to = to, from
	}
	for start, end := 0, 1; start < len(samples); end++ {
		if end == len(samples) || math.Float64bits(samples[end])>>unordered != math.Float64bits(samples[start])>>unordered {
			slices.Sort(samples[start:end])
			start = end
		}
	}
}

// Quantile interpolates linearly at position p × (n − 1) of sorted samples, as numpy does.
func Quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	whole, fraction := math.Modf(p * float64(len(sorted)-1))
	below := sorted[int(whole)]
	if fraction == 0 {
		return below
	}
	return below + fraction*(sorted[int(whole)+1]-below)
}

// Median leaves samples in their order.
func Median(samples []float64) float64 {
	sorted := slices.Clone(samples)
	Sort(sorted)
	return Quantile(sorted, .5)
}

// MeanStd returns the mean and the standard deviation of the samples themselves.
func MeanStd(samples []float64) (mean, std float64) {
	if len(samples) == 0 {
		return 0, 0
	}
	for _, sample := range samples {
		mean += sample
	}
	mean /= float64(len(samples))
	for _, sample := range samples {
		std += (sample - mean) * (sample - mean)
	}
	return mean, math.Sqrt(std / float64(len(samples)))
}
