package diagnose

import (
	"math"
	"slices"
	"testing"
)

// gapsWithQuantiles returns 100 sorted gaps with a median of 100 ms. Only the two gaps around each quantile have its
// value, so that another quantile would give another result.
func gapsWithQuantiles(lowerQuartile, upperQuartile, upperDecile float64) []float64 {
	gaps := func(count int, gap float64) []float64 { return slices.Repeat([]float64{gap}, count) }
	return slices.Concat(
		gaps(24, lowerQuartile/2), gaps(2, lowerQuartile),
		gaps(23, (lowerQuartile+100)/2), gaps(2, 100),
		gaps(23, (100+upperQuartile)/2), gaps(2, upperQuartile),
		gaps(13, (upperQuartile+upperDecile)/2), gaps(2, upperDecile),
		gaps(9, 2*upperDecile),
	)
}

func TestJitterFactor(t *testing.T) {
	// For 100 gaps the factor is e^(5.544 σ). That is 1.3 for the small sample, times a score of 4.265 for one gap
	// in 100,000.
	for name, c := range map[string]struct {
		gaps []float64
		want float64
	}{
		"no jitter":             {gapsWithQuantiles(100, 100, 100), 5},
		"by the upper decile":   {gapsWithQuantiles(100, 150, 200), 20.0},  // σ = ln 2 / 1.282
		"stalls in that decile": {gapsWithQuantiles(100, 110, 1000), 18.3}, // σ = 3 ln 1.1 / 0.674 + 0.1
		"by the lower quartile": {gapsWithQuantiles(50, 100, 100), 17.3},   // σ = ln 2 / 0.674 / 2
		"very wide jitter":      {gapsWithQuantiles(10, 400, 900), 40},
	} {
		if got := jitterFactor(c.gaps); math.Abs(got-c.want) > 0.05 {
			t.Errorf("%s: %.2f, want %.1f", name, got, c.want)
		}
	}
}
