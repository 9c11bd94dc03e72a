package load

import (
	"fmt"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

// Conclusions says in a sentence each what Knee and BestWithinSLO mean, or why the run has no such step.
// throughput is "" while later steps may still show a knee, and slo is "" if the plan has no SLO.
func (r Result) Conclusions() (throughput, slo string) {
	return r.throughputConclusion(), r.sloConclusion()
}

func (r Result) throughputConclusion() string {
	switch steps := r.Plan.Steps; {
	case r.Knee != nil:
		return fmt.Sprintf("Throughput stops growing here: no later step adds %.0f%%.", 100*(kneeGrowth-1))
	case len(steps) == 0:
		return ""
	case !r.Plan.Fills(steps[len(steps)-1]):
		const unfilled = "Steps above %s had too few requests to fill them, and get no mark."
		return fmt.Sprintf(unfilled, units.Count(r.Plan.Requests, "stream"))
	case len(r.Runs) == len(steps):
		return "Throughput was still growing at the last step."
	}
	return ""
}

func (r Result) sloConclusion() string {
	switch {
	case r.BestWithinSLO != nil:
		return fmt.Sprintf("The highest step at which %.0f%% of requests meet %s.", 100*SLOShare, r.Plan.SLO)
	case r.Plan.SLO != "":
		return "No step meets " + r.Plan.SLO + "."
	}
	return ""
}

// flowProblems are the findings which mean that a stream's text did not reach its reader evenly.
var flowProblems = []string{
	diagnose.Buffered, diagnose.Bursty, diagnose.Stall, diagnose.FallingBehind,
	"slow-finish", "slowdown", diagnose.NotStreamed, diagnose.Unframed,
}

// FlowProblems lists the ids among the step's Findings which mean that a stream was not smooth.
func (s StepResult) FlowProblems() (ids []string) {
	for _, id := range flowProblems {
		if s.Findings[id] > s.notes[id] {
			ids = append(ids, id)
		}
	}
	return ids
}
