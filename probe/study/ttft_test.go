package study

import (
	"math"
	"testing"

	"tokbeat/probe"
)

var twoRounds = WaitPlan{Lengths: []int{100, 600, 1100}, Rounds: 2}

// simulatedTrials are twoRounds on a server that takes 50 ms, and 0.2 ms for each prompt token that is not cached.
// It takes 30 ms to connect and 4 s to wake. The last trial is a repeat of a prompt that took 270 ms.
func simulatedTrials() []Trial {
	trials := twoRounds.Trials()
	for i := range trials {
		trial := &trials[i]
		wait := 50 + 0.2*float64(trial.Length)
		switch trial.Condition {
		case Cold:
			wait, trial.Setup = wait+4000, 30
		case NewConnection:
			trial.Setup = 30
		case Repeated:
			wait = 50
		}
		trial.TTFT, trial.PromptTokens = probe.Known(wait+trial.Setup), probe.Known(float64(trial.Length))
	}
	return trials
}

func TestThePlansSize(t *testing.T) {
	// 100 + 2 × (100 + 100 + 600 + 1100 + 1100)
	if requests, tokens := len(twoRounds.Trials()), twoRounds.PromptTokens(); requests != 11 || tokens != 6100 {
		t.Errorf("%d requests of %d tokens", requests, tokens)
	}
}

func TestThePartsOfTheWait(t *testing.T) {
	study := summariseWaits(simulatedTrials())
	for name, c := range map[string]struct{ got, want float64 }{
		"connection":       {study.Connection.P50, 30},
		"cold start":       {study.ColdStart.P50, 4000},
		"cache saving":     {study.CacheSaving.P50, 220},
		"per 1,000 tokens": {study.PerThousand.P50, 200},
		"intercept":        {study.Intercept, 50},
		"shortest prompt":  {study.Shortest.Max, 70},
	} {
		if math.Abs(c.got-c.want) > 1e-9 {
			t.Errorf("%s: %v ms, want %v", name, c.got, c.want)
		}
	}
}

func TestACacheMustShowInEveryRound(t *testing.T) {
	// A saving of a fifth leaves 216 of 270 ms, and half of the prompt is 550 tokens.
	for _, c := range []struct {
		wait, cachedTokens float64
		found              bool
	}{
		{wait: 215, found: true},
		{wait: 217, found: false},
		{wait: 270, cachedTokens: 551, found: true},
		{wait: 270, cachedTokens: 550, found: false},
	} {
		trials := simulatedTrials()
		repeat := &trials[len(trials)-1]
		repeat.TTFT, repeat.Cached = probe.Known(c.wait), probe.Known(c.cachedTokens)
		if summariseWaits(trials).CacheFound != c.found {
			t.Errorf("want %+v", c)
		}
	}
	onlyLastRound := simulatedTrials()
	onlyLastRound[5].TTFT = probe.Known(270) // This is the first round's repeat.
	if summariseWaits(onlyLastRound).CacheFound {
		t.Error("a cache was found though the first round showed none")
	}
	if beforeFirstRepeat := simulatedTrials()[:5]; summariseWaits(beforeFirstRepeat).CacheFound {
		t.Error("a cache was found with no repeated prompt")
	}
}

func TestAColdStartMustExceedTheSpreadOfTheWarmRequests(t *testing.T) {
	for _, c := range []struct {
		extraWaits []float64
		want       bool
	}{{nil, false}, {[]float64{-5}, false}, {[]float64{10, 20}, false}, {[]float64{11, 21}, true}} {
		if got := (WaitStudy{ColdStart: probe.Summarise(c.extraWaits)}).ColdStartFound(); got != c.want {
			t.Errorf("a cold request that is slower by %v ms: found = %t", c.extraWaits, got)
		}
	}
}

func TestTheFittedLineHasTheMedianSlope(t *testing.T) {
	waits := WaitStudy{Intercept: 20, PerThousand: probe.Summarise([]float64{10, 30, 90})}
	if got := waits.FittedWait(2000); got != 80 {
		t.Errorf("2,000 tokens wait %v ms, want 20 + 2 × 30", got)
	}
}
