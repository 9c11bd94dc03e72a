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

func TestOneStallDoesNotFlattenTheOtherGaps(t *testing.T) {
	for name, c := range map[string]struct {
		bars         []float64
		median, want float64
	}{
		"even, with headroom":       {[]float64{20, -1, 20, 21}, 20, 50},
		"a stall passes the top":    {[]float64{20, 20, 70, 900}, 20, 70},
		"many gaps to a bar":        {[]float64{30, 30, 30, 12000}, 20, 75},
		"bursts are the usual bar":  {[]float64{560, -1, 570, 580}, 0, 580},
		"one pause between flushes": {[]float64{0, 0, 900}, 0, 900},
		"no bars":                   {[]float64{-1}, 20, 50},
	} {
		if got := GapChartTop(c.bars, probe.Distribution{P50: c.median}); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestBucketsAreTheFinestThatFit(t *testing.T) {
	gaps := probe.Summarise([]float64{10, 20, 30, 50})
	for maxCount, want := range map[int]Buckets{
		1: nil,
		2: {20},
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

// The range with the stall is 7 to 106 ms, which three buckets cover only by decades. Most gaps are from 12 to 23 ms.
func TestFewBucketsShowTheBulkAndNotOnlyItsDecade(t *testing.T) {
	gaps := probe.Distribution{N: 100, Min: 8, P25: 12, P90: 23, Mean: 18, Max: 12000}
	if got := NewBuckets(3, gaps); !slices.Equal(got, Buckets{15, 20}) {
		t.Errorf("got the edges %v, want 15 and 20", got)
	}
}
