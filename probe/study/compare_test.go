package study

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// stream has 41 tokens, and delivers them in clumps of a size.
func stream(model string, wait, gap float64, clump int) *probe.Report {
	trace := probe.Trace{Header: probe.Header{Request: probe.Request{Model: model}}}
	for i := range 41 {
		ready := min(i/clump*clump+clump-1, 40)
		trace.Reads = append(trace.Reads, probe.Read{At: units.FromMs(wait + float64(ready)*gap), Data: `data: {"choices":[{"delta":{"content":" a"}}]}` + "\n\n"})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: trace.Duration(), Data: "data: [DONE]\n\n"})
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return probe.Inspect(trace).Report()
}

func waits(ms ...float64) (reports []*probe.Report) {
	for _, wait := range ms {
		reports = append(reports, stream("m", wait, 20, 1))
	}
	return reports
}

func TestStatements(t *testing.T) {
	for want, sides := range map[string][2]*probe.Report{
		"Same generation time, but B delivers in bursts":                {stream("m", 200, 20, 1), stream("m", 200, 20, 8)},
		"B starts later, and finishes first for replies over 51 tokens": {stream("m", 200, 30, 1), stream("m", 1200, 10, 1)},
		"The models differ: m and n":                                    {stream("m", 200, 20, 1), stream("n", 200, 20, 1)},
		"One run is a case":                                             {stream("m", 200, 20, 1), stream("m", 900, 20, 1)},
	} {
		c := Compare(sides[:1], sides[1:])
		if got := fmt.Sprint(c.Statements, c.Warnings); !strings.Contains(got, want) || c.Differences[ttftRow].Better != "" {
			t.Errorf("want %q and no winner: %s", want, got)
		}
	}
}

func TestNoWinnerInsideTheNoise(t *testing.T) {
	if c := Compare(waits(200, 400, 300), waits(250, 500, 420)); c.Differences[ttftRow].Better != "" || !strings.Contains(c.Statements[0], "noise") {
		t.Errorf("%+v, %q", c.Differences[ttftRow], c.Statements)
	}
	c := Compare(waits(200, 220, 210), waits(500, 480, 490))
	if d := c.Differences[ttftRow]; d.Better != "a" || d.Change.Value != 280 || c.A.Metrics.TTFT.Value != 210 {
		t.Errorf("%+v", d)
	}
}

func TestHoldingTheOutputWinsNothing(t *testing.T) {
	heldOpening := stream("m", 200, 20, 1).Trace
	for i := range 25 {
		heldOpening.Reads[i].At = heldOpening.Reads[25].At
	}
	for name, held := range map[string]*probe.Report{
		"at one instant": stream("m", 200, 20, 41), "within microseconds": stream("m", 4000, 0.001, 1), "its opening": probe.Inspect(heldOpening).Report(),
	} {
		for _, runs := range []int{1, 3} {
			c := Compare(slices.Repeat(waits(200), runs), slices.Repeat([]*probe.Report{held}, runs))
			for _, d := range c.Differences {
				if d.Better == "b" {
					t.Errorf("%s: the held side has the better %s", name, d.Name)
				}
			}
			if said := fmt.Sprint(c.Statements); strings.Contains(said, "B takes") || strings.Contains(said, "finishes first") || c.Crossover.Known {
				t.Errorf("%s: %s, %+v", name, said, c.Crossover)
			}
		}
	}
}

func TestTheWaitIsTakenApart(t *testing.T) {
	plan := WaitPlan{Lengths: []int{100, 600, 1100}, Rounds: 2}
	trials := plan.Trials()
	for i := range trials { // 50 ms, 0.2 ms a token that is not cached, 30 ms to connect and 4 s to wake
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
	s := summariseWaits(trials)
	if s.Connection.P50 != 30 || s.ColdStart.P50 != 4000 || s.CacheSaving.P50 != 220 || !s.CacheFound || math.Abs(s.PerThousand.P50-200) > 1e-9 || s.Shortest.Max != 70 {
		t.Errorf("%+v", s)
	}
	if len(trials) != 11 || plan.PromptTokens() != 6100 {
		t.Errorf("%d requests of %d tokens", len(trials), plan.PromptTokens())
	}
}
