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
