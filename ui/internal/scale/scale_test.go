package scale

import (
	"slices"
	"testing"

	"tokbeat/probe"
)

func TestRoundStep(t *testing.T) {
	for size, want := range map[float64]float64{0.3: 0.5, 1: 1, 1.1: 2, 20: 20, 21: 50, 51: 100} {
		if got := RoundStep(size); got != want {
			t.Errorf("RoundStep(%g) = %g, want %g", size, got, want)
		}
	}
}

func TestEvenGapsDoNotFillTheirChart(t *testing.T) {
	gaps := probe.Distribution{P50: 20}
	if even, stalled := GapAxisTop(21, gaps), GapAxisTop(900, gaps); even != 50 || stalled != 900 {
		t.Errorf("got %g and %g, want 50 and 900", even, stalled)
	}
}

func TestBucketsAreTheFinestThatFit(t *testing.T) {
	gaps := probe.Summarise([]float64{10, 20, 30, 50})
	for maxCount, want := range map[int]Buckets{
		1: nil,
		2: {10},
		3: {10, 30},
		4: {10, 20, 50},
		5: {10, 20, 30, 50},
	} {
		if got := NewBuckets(maxCount, gaps); !slices.Equal(got, want) {
			t.Errorf("at most %d: got the edges %v, want %v", maxCount, got, want)
		}
	}
}

// The mean is 29.8 ms, so the edges end at 4 × 29.8 × 1.15 = 137 ms.
func TestAStallSharesTheLastBucket(t *testing.T) {
	gaps := probe.Summarise(append(slices.Repeat([]float64{20}, 99), 1000))
	if got := NewBuckets(5, gaps); !slices.Equal(got, Buckets{20, 30, 50, 100}) {
		t.Errorf("got the edges %v", got)
	}
}

func TestASampleOnAnEdgeBelongsToTheBucketAbove(t *testing.T) {
	buckets, gaps := Buckets{10, 20}, probe.Summarise([]float64{9, 10, 20 - 1e-12, 99})
	if got := buckets.Shares(gaps); !slices.Equal(got, []float64{0.25, 0.25, 0.5}) {
		t.Errorf("got the shares %v", got)
	}
	for bucket, want := range []string{"<10", "10–20", "≥20"} {
		if got := buckets.Name(bucket); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
