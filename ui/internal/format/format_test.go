package format

import (
	"testing"
	"time"

	"tokbeat/probe"
)

func TestFiguresAndTexts(t *testing.T) {
	unknown, estimate := probe.Unknown("no times"), probe.Figure{Value: 7, Known: true, Estimated: true}
	tenth := 0.1 // a variable, so that the product has a rounding error
	for _, c := range []struct{ got, want string }{
		{Time(probe.Known(2800)), "2.80 s"},
		{Time(unknown), Dash},
		{Rate(probe.Known(40)), "40.0 tok/s"},
		{Rate(unknown), Dash},
		{Count(estimate), "~7"},
		{OrReason(unknown, Time), "unknown: no times"},
		{Compact(3 * tenth), "0.3"},
		{Compact(2e6), "2000000"},
		{List("a", "", "b"), "a · b"},
		{Counts(map[string]int{"server": 48, "estimate": 2}), "estimate 2, server 48"},
		{Shorten("漢字", 6), "漢字"},
		{Shorten("漢字", 5), "漢…"},
		{Progress(0.5, 0), "50% done"},
		{Progress(0.5, 100*time.Millisecond), "50% done, about 1s left"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

// 10 / 0.012 s would be 833 tok/s, where the rate beside the formula is 806.
func TestAFormulaHasEnoughDecimalsToGiveItsRate(t *testing.T) {
	for span, want := range map[float64]string{2000: "(11−1) / 2.000 s", 12.4: "(11−1) / 0.0124 s"} {
		if got := DecodeFormula(probe.Window{Tokens: probe.Known(11), Span: probe.Known(span)}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
