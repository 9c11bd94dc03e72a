// Package stats has the few statistics that figures and findings share.
package stats

import (
	"math"
	"slices"
)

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

// Median returns the middle of the samples, which it leaves in their order.
func Median(samples []float64) float64 {
	sorted := slices.Clone(samples)
	Sort(sorted)
	return Quantile(sorted, .5)
}

// MeanStd returns the mean and the population standard deviation, which divides by n and not by n − 1.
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
