package format

import (
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/study"
)

func TestComparedFiguresKeepOneUnitAndTheirSign(t *testing.T) {
	samples := func(values ...float64) probe.Distribution { return probe.Summarise(values) }
	change := func(figure probe.Figure) string { return inTokens.writeChange(study.Difference{Change: figure}) }
	for _, c := range []struct{ got, want string }{
		{inMilliseconds.writeSide(samples(800)), "800 ms"},
		{inMilliseconds.writeSide(samples(800, 900, 1200)), "900 ms (800–1200)"},
		{inMilliseconds.writeSide(samples(1000, 1100, 1200)), "1.10 s (1.00–1.20)"},
		{inTokensPerSecond.writeSide(samples(30, 40, 50)), "40.0 (30.0–50.0)"},
		{change(probe.Known(-3)), "-3"},
		{change(probe.Known(0)), "0"},
		{change(probe.Figure{Value: 3, Known: true, Estimated: true}), "~+3"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
