package probe

import (
	"math"
	"slices"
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

// 200 hidden tokens come in a wait of 4 s, and then 21 visible ones in 1 s.
func TestAWhatIfKeepsTheHiddenTokens(t *testing.T) {
	r := newReply().answer(21, 4000, 50).usage(221, reasoningTokens(200)).done()
	same, _ := r.WhatIf(1, 1)
	longer, _ := r.WhatIf(2, 1)
	figures{
		"unchanged":           {same.Metrics.E2ERate, 44.2},
		"twice as long":       {longer.Metrics.E2ERate, 40}, // 242 tokens in 4 s + 41 × 50 ms
		"its decode rate":     {longer.Metrics.DecodeRate, 20},
		"the total for three": {r.TotalRate(3), 132.6},
	}.check(t)
}

func TestAWhatIfOfAnEstimateIsOne(t *testing.T) {
	whatIf, _ := newReply().answer(21, 1000, 50).done().WhatIf(2, 2)
	if m := whatIf.Metrics; !m.DecodeRate.Estimated || !m.E2ERate.Estimated {
		t.Errorf("got %+v", m)
	}
}

func TestTheChunkRateTakesEachChunkForAToken(t *testing.T) {
	r := newReply().answer(1, 1000, 0).batch(1250, 4).batch(1500, 6).usage(11, "").done()
	rate, chunks := r.ChunkRate()
	figures{"tokens": {r.Metrics.DecodeRate, 20}, "chunks": {rate, 4}}.check(t)
	if alone, _ := newReply().batch(100, 5).done().ChunkRate(); chunks != 3 || alone.Known {
		t.Errorf("%d chunks, and one alone has the rate %+v", chunks, alone)
	}
}

// Ollama's time would cover all 221 tokens, so the 1 s in which 21 of them came cannot stand in for it.
func TestOllamasRateIsNotMadeOfHiddenTokensAndVisibleTime(t *testing.T) {
	r := newReply().answer(21, 4000, 50).usage(221, reasoningTokens(200)).done()
	ollama := r.Tools[slices.IndexFunc(r.Tools, func(tool ToolRow) bool { return tool.ID == "ollama" })]
	if ollama.Rate.Known || !containsAll(ollama.Rate.Reason, "hidden reasoning") {
		t.Errorf("got %+v", ollama.Rate)
	}
}
