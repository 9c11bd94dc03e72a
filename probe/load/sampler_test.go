package load

import (
	"math"
	"testing"
)

func TestPercentilesOfManySamplesAreWithinTheSketchsError(t *testing.T) {
	var s sampler
	const n = 100_001
	for i := range n {
		s.Add(float64(i))
	}
	d := s.distribution()
	momentsAreExact := d.N == n && d.Max == n-1 && d.Mean == 50_000 && math.Abs(d.Std-28_867.8) <= 0.1
	if len(d.Samples) > 1000 || !momentsAreExact || math.Abs(d.P99/99_000-1) > 0.002 {
		t.Errorf("n %d, max %v, mean %v, p99 %v, std %v", d.N, d.Max, d.Mean, d.P99, d.Std)
	}
}
