package probe

import (
	"math"
	"testing"
)

func TestWhatIfScalesTheLengthAndTheWait(t *testing.T) {
	report := Report{
		Metrics: Metrics{TTFT: Known(800), TPOT: Known(25)},
		Window:  Window{Start: 800, Tokens: Known(81)},
	}
	for _, c := range []struct{ length, wait, tokens, e2e, percent float64 }{
		{length: 1, wait: 1, tokens: 81, e2e: 800 + 80*25, percent: 100 * 81 * 25 / 2800.0},
		{length: 0.5, wait: 2, tokens: 41, e2e: 1600 + 40*25, percent: 100 * 41 * 25 / 2600.0},
		{length: 0.001, wait: 0.25, tokens: 2, e2e: 200 + 25, percent: 100 * 2 * 25 / 225.0},
	} {
		got, ok := report.WhatIf(c.length, c.wait)
		metrics, window := got.Metrics, got.Window
		for name, pair := range map[string][2]float64{
			"tokens":      {window.Tokens.Value, c.tokens},
			"span":        {window.Span.Value, 25 * (c.tokens - 1)},
			"TTFT":        {metrics.TTFT.Value, 800 * c.wait},
			"E2E":         {metrics.E2E.Value, c.e2e},
			"decode rate": {metrics.DecodeRate.Value, 40},
			"E2E rate":    {metrics.E2ERate.Value, 1000 * c.tokens / c.e2e},
			"percent":     {got.E2EPercent, c.percent},
		} {
			if !ok || math.Abs(pair[0]-pair[1]) > 1e-9 {
				t.Errorf("length ×%v, wait ×%v: %s is %v, want %v", c.length, c.wait, name, pair[0], pair[1])
			}
		}
	}
	report.Metrics.TPOT = Unknown("one token")
	if _, ok := report.WhatIf(2, 2); ok {
		t.Error("a reply with no TPOT was projected")
	}
}
