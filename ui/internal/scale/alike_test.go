package scale

import (
	"slices"
	"testing"

	"tokbeat/probe"
)

func TestHistogramsAreAlikeUnlessABarWouldDiffer(t *testing.T) {
	mix := func(fast, slow int) probe.Distribution {
		return probe.Summarise(append(slices.Repeat([]float64{10}, fast), slices.Repeat([]float64{40}, slow)...))
	}
	for name, c := range map[string]struct {
		a, b probe.Distribution
		want bool
	}{
		"the same":                {mix(50, 50), mix(50, 50), true},
		"one sample of 100 moved": {mix(50, 50), mix(51, 49), true},
		"five moved":              {mix(50, 50), mix(55, 45), false},
		"a bar that one lacks":    {mix(100, 0), mix(99, 1), false},
		"one is unknown":          {mix(0, 0), mix(50, 50), false},
	} {
		if got := Alike(c.a, c.b); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
