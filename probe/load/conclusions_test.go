package load

import (
	"slices"
	"testing"

	"tokbeat/probe"
)

func TestConclusionsExplainEachMarkOrItsAbsence(t *testing.T) {
	first, steps := 0, []Step{{Concurrency: 1}, {Concurrency: 8}}
	for _, c := range []struct {
		result          Result
		throughput, slo string
	}{
		{result: Result{}},
		{result: Result{Plan: Plan{Steps: steps}, Runs: make([]StepResult, 1)}},
		{
			result:     Result{Plan: Plan{Steps: steps, SLO: "ttft<1s"}, Runs: make([]StepResult, 2)},
			throughput: "Throughput was still growing at the last step.",
			slo:        "No step meets ttft<1s.",
		},
		{
			result:     Result{Plan: Plan{Steps: steps, Requests: 7}, Runs: make([]StepResult, 2)},
			throughput: "Steps above 7 streams had too few requests to fill them, and get no mark.",
		},
		{
			result:     Result{Plan: Plan{Steps: steps, SLO: "ttft<1s"}, Knee: &first, BestWithinSLO: &first},
			throughput: "Throughput stops growing here: no later step adds 10%.",
			slo:        "The highest step at which 95% of requests meet ttft<1s.",
		},
	} {
		if throughput, slo := c.result.Conclusions(); throughput != c.throughput || slo != c.slo {
			t.Errorf("got %q and %q, want %q and %q", throughput, slo, c.throughput, c.slo)
		}
	}
}

func TestASlowdownThatIsOnlyANoteIsNoFlowProblem(t *testing.T) {
	totals := newStepTotals(Step{}, nil)
	for i, severity := range []string{"note", "problem"} {
		totals.addMeasured(&probe.Report{Findings: []probe.Finding{{ID: "slowdown", Severity: severity}}})
		if got := totals.snapshot().result().FlowProblems(); len(got) != i {
			t.Errorf("after a %s: %q", severity, got)
		}
	}
}

func TestThroughputLeavesOutADistrustedCount(t *testing.T) {
	totals := newStepTotals(Step{}, nil)
	totals.addSuccess(&probe.Report{
		Tokens: probe.Ledger{Output: probe.Known(5151)},
		Window: probe.Window{Total: probe.Figure{Value: 101, Known: true, Estimated: true, Caveat: "looks wrong"}},
	})
	if got := totals.snapshot().result().OutputTotal; got.Value != 101 || !got.Estimated {
		t.Errorf("got %+v", got)
	}
}

func TestFlowProblemsLeaveOutOtherFindings(t *testing.T) {
	step := StepResult{Findings: map[string]int{"stall": 2, "queued": 1, "buffered": 1, "bursty": 0}}
	if got := step.FlowProblems(); !slices.Equal(got, []string{"buffered", "stall"}) {
		t.Errorf("got %q", got)
	}
	for _, id := range flowProblems {
		if !slices.Contains(probe.FindingIDs(), id) {
			t.Errorf("no finding is called %q", id)
		}
	}
}
