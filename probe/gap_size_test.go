package probe

import "testing"

func TestGapSizes(t *testing.T) {
	for _, c := range []struct {
		median, mean, gap float64
		want              GapSize
	}{
		{20, 20, 40, UsualGap},
		{20, 20, 41, SlowGap},
		{20, 20, 80, SlowGap},
		{20, 20, 81, LongGap},
		{1, 1, 9.9, UsualGap},
		{1, 1, 10, LongGap},
		{5, 20, 40, LongGap},    // the median is a quarter of the mean, and still counts
		{4.9, 20, 40, UsualGap}, // the mean takes its place
	} {
		r := Report{Gaps: Distribution{P50: c.median, Mean: c.mean}}
		if got := r.GapSize(c.gap); got != c.want {
			t.Errorf("%+v: size %d", c, got)
		}
	}
}

func TestALongSilenceIsALongGapOver200Ms(t *testing.T) {
	for _, c := range []struct {
		usual, silence float64
		want           bool
	}{{20, 200, false}, {20, 201, true}, {100, 400, false}, {100, 401, true}} {
		r := Report{Gaps: Distribution{P50: c.usual, Mean: c.usual}}
		if r.IsLongSilence(c.silence) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestSharedGapLimits(t *testing.T) {
	even := func(gap float64) *Report { return &Report{Gaps: Distribution{N: 9, P50: gap, Mean: gap}} }
	bursty := &Report{Gaps: Distribution{N: 9, Mean: 100}}
	for name, c := range map[string]struct {
		a, b *Report
		want GapLimits
	}{
		"quick streams have the limits of a reader": {even(8), even(20), GapLimits{90, 250}},
		"the quicker of two slow streams decides":   {even(300), even(200), GapLimits{400, 800}},
		"a bursty stream goes by its mean":          {even(300), bursty, GapLimits{200, 400}},
		"a stream with no gaps does not count":      {&Report{}, even(200), GapLimits{400, 800}},
		"no gaps at all":                            {&Report{}, &Report{}, GapLimits{90, 250}},
	} {
		if got := SharedGapLimits(c.a, c.b); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
