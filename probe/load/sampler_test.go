package load

import (
	"math"
	"testing"
)

func TestPercentilesOfManySamplesAreWithinTheSketchsError(t *testing.T) {
	var s sampler
	const n = 5*exactSamples + 1
	for i := range n {
		s.add(float64(i))
	}
	d := s.distribution()
	momentsAreExact := d.N == n && d.Max == n-1 && d.Mean == 50_000 && math.Abs(d.Std-28_867.8) <= 0.1
	if s.exact != nil || !momentsAreExact || math.Abs(d.P99/99_000-1) > sketchError {
		t.Errorf("n %d, max %v, mean %v, p99 %v, std %v", d.N, d.Max, d.Mean, d.P99, d.Std)
	}
}
