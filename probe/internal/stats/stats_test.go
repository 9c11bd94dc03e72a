package stats

import (
	"fmt"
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

func TestQuantile(t *testing.T) {
	for p, want := range map[float64]float64{0: 10, .25: 15, .5: 20, .875: 50, 1: 60} {
		if got := Quantile([]float64{10, 20, 60}, p); got != want {
			t.Errorf("quantile %v is %v, want %v", p, got, want)
		}
	}
	if got := Quantile(nil, .5); got != 0 {
		t.Errorf("the quantile of nothing is %v", got)
	}
}

func TestMedianLeavesTheSamplesInTheirOrder(t *testing.T) {
	samples := []float64{9, 1, 4, 2}
	if got := Median(samples); got != 3 || !slices.Equal(samples, []float64{9, 1, 4, 2}) {
		t.Errorf("the median is %v, and the samples are now %v", got, samples)
	}
}

func TestMeanStd(t *testing.T) {
	if mean, std := MeanStd([]float64{2, 4, 4, 4, 5, 5, 7, 9}); mean != 5 || std != 2 {
		t.Errorf("got %v ± %v, want 5 ± 2", mean, std)
	}
	if mean, std := MeanStd(nil); mean != 0 || std != 0 {
		t.Errorf("got %v ± %v of nothing", mean, std)
	}
}

// BenchmarkSort sorts the gaps of a stream of 50 tokens a second, in milliseconds and measured to the microsecond.
func BenchmarkSort(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, size := range []int{fewestForRadixSort, 30_000, 200_000} {
		gaps, sorted := make([]float64, size), make([]float64, size)
		for i := range gaps {
			gaps[i] = math.Round(20_000*math.Exp(.3*random.NormFloat64())) / 1000
		}
		run := func(name string, sort func([]float64)) {
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				for b.Loop() {
					copy(sorted, gaps)
					sort(sorted)
				}
			})
		}
		run("radix", Sort)
		run("slices.Sort", slices.Sort)
	}
}
