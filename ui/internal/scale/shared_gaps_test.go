package scale

import (
	"testing"

	"tokbeat/probe"
)

func TestTheTopOfASharedScale(t *testing.T) {
	upTo := func(longest float64) *probe.Report {
		return &probe.Report{Gaps: probe.Distribution{N: 9, P50: 20, Mean: 20, Max: longest}}
	}
	// With a usual gap of 20 ms, a gap is long above 250 ms.
	for _, c := range []struct{ a, b, want float64 }{
		{38, 355, 355}, {355, 38, 355}, {30, 38, 250}, {38, 12_000, 1000},
	} {
		if got := SharedGaps(upTo(c.a), upTo(c.b)).Top; got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
