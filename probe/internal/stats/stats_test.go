package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, draw := range map[string]func() float64{
		"of every size": func() float64 { return math.Exp(20 * random.NormFloat64()) },
		"nearly equal":  func() float64 { return 25 + 1e-9*random.Float64() },
		"many zeros":    func() float64 { return float64(random.IntN(3)) },
		"of both signs": random.NormFloat64,
	} {
		samples := make([]float64, 10_000)
		for i := range samples {
			samples[i] = draw()
		}
		want := slices.Sorted(slices.Values(samples))
		if Sort(samples); !slices.Equal(samples, want) {
			t.Errorf("samples %s are out of order", name)
		}
	}
}
