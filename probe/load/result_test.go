package load

import (
	"testing"

	"tokbeat/probe"
)

// noMark stands for a nil Knee or BestWithinSLO.
const noMark = -1

func markedIndex(mark *int) int {
	if mark == nil {
		return noMark
	}
	return *mark
}

// resultWithRates has a step for each output rate, at 1, 2, 4... streams. Each has one request, which was good.
func resultWithRates(rates ...float64) Result {
	var result Result
	for i, rate := range rates {
		result.Runs = append(result.Runs, StepResult{
			Step:       Step{Concurrency: 1 << i},
			Window:     1,
			Requests:   Requests{OK: 1, Good: 1},
			OutputRate: probe.Known(rate),
		})
	}
	return result
}

func TestTheKneeIsTheLastStepToGainOverATenth(t *testing.T) {
	for name, c := range map[string]struct {
		rates []float64
		want  int
	}{
		"a gain of 9.9%":                 {[]float64{1000, 1099, 1099}, 0},
		"a gain of 10.1%":                {[]float64{1000, 1101, 1101}, 1},
		"two gains of 6% add up":         {[]float64{1000, 1060, 1124, 1124}, 2},
		"growth after a dip":             {[]float64{1000, 900, 1200, 1100}, 2},
		"the last step is still growing": {[]float64{1000, 2000, 2201}, noMark},
		"two steps":                      {[]float64{1000, 1000}, 0},
		"one step":                       {[]float64{1000}, noMark},
	} {
		result := resultWithRates(c.rates...)
		result.markSteps()
		if got := markedIndex(result.Knee); got != c.want {
			t.Errorf("%s: the knee is %d, want %d", name, got, c.want)
		}
	}
}

func TestStepsThatShowNothingGiveNoKnee(t *testing.T) {
	for name, change := range map[string]func(*Result){
		"no request succeeded":             func(r *Result) { r.Runs[0].Requests = Requests{Failed: 1} },
		"the last step has not begun":      func(r *Result) { r.Runs[1].Window = 0 },
		"one request cannot fill a second": func(r *Result) { r.Plan.Requests = 1 },
	} {
		result := resultWithRates(0, 0)
		change(&result)
		result.markSteps()
		if result.Knee != nil {
			t.Errorf("%s: the knee is %d", name, *result.Knee)
		}
	}
}

func TestAStepIsWithinTheSLOFrom95PercentGood(t *testing.T) {
	for _, c := range []struct {
		second Requests
		want   int
	}{
		{Requests{OK: 1000, Good: 950}, 1},
		{Requests{OK: 1000, Good: 949}, 0},
		{Requests{OK: 950, Good: 950, Failed: 51}, 0},
		{Requests{OK: 950, Good: 950, Cancelled: 51}, 1},
		{Requests{}, 0},
	} {
		result := resultWithRates(1000, 2000)
		result.Plan.SLO, result.Runs[1].Requests = "ttft=1s", c.second
		result.markSteps()
		if got := markedIndex(result.BestWithinSLO); got != c.want {
			t.Errorf("%+v: the best step is %d, want %d", c.second, got, c.want)
		}
	}
}
