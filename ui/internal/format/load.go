package format

import (
	"fmt"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
)

// LoadSummary sets the whole server's rate beside each user's, from the first step with a success to the last, and
// counts the failures.
func LoadSummary(result load.Result) string {
	var total load.Requests
	var measured []load.StepResult
	for _, step := range result.Runs {
		total.OK, total.Failed = total.OK+step.Requests.OK, total.Failed+step.Requests.Failed
		if step.Requests.OK > 0 {
			measured = append(measured, step)
		}
	}
	switch {
	case total.OK+total.Failed == 0:
		return "No measured request has ended."
	case total.OK == 0:
		return "No request succeeded: " + units.Count(total.Failed, "request") + " failed."
	}
	first, last := measured[0], measured[len(measured)-1]
	userRate := func(step load.StepResult) string { return OrReason(step.DecodeRate.Median(), Rate) }
	text := fmt.Sprintf("At %s, all users together got %s, and the median user's decode rate was %s.",
		first.Step, OrReason(first.OutputRate, TotalRate), userRate(first))
	if len(measured) > 1 {
		text += fmt.Sprintf(" At %s, the total was %s, and the user's rate %s.",
			last.Step, OrReason(last.OutputRate, TotalRate), userRate(last))
	}
	if total.Failed > 0 {
		text += fmt.Sprintf(" %d of %s failed.", total.Failed, units.Count(total.OK+total.Failed, "request"))
	}
	return text
}

// TotalRate is Rate for many streams together, which may be faster than any one stream can be.
func TotalRate(figure probe.Figure) string {
	return orDash(figure, func(rate float64) string { return units.Number(rate) + " tok/s" })
}

// RequestRate writes a figure that is in requests a second: "4.20 req/s".
func RequestRate(figure probe.Figure) string {
	return orDash(figure, func(rate float64) string { return units.Number(rate) + " req/s" })
}

// TotalFormula is a step's output tokens over its window, with the numbers put in: "3000 / 10.0 s".
func TotalFormula(step load.StepResult) string {
	return Count(step.OutputTotal) + " / " + units.Number(step.Window) + " s"
}

// SweepColumns are the headings of SweepCells.
func SweepColumns() []string {
	return []string{"load", "total tok/s", "user tok/s", "p95 TTFT", "good req/s", "ok", "failed"}
}

// SweepCells is one step's row in the table of a sweep.
func SweepCells(step load.StepResult) []string {
	return []string{
		step.Step.String(), Number(step.OutputRate), BareRate(step.DecodeRate.Median()),
		Time(probe.Figure{Value: step.TTFT.P95, Known: step.TTFT.N > 0}), Number(step.Goodput),
		strconv.Itoa(step.Requests.OK), strconv.Itoa(step.Requests.Failed),
	}
}

// SweepConclusions are those of a run with several steps, each with the step that it is about, if there is one.
func SweepConclusions(result load.Result) []string {
	if len(result.Plan.Steps) < 2 {
		return nil
	}
	about := func(step *int, sentence string) string {
		if step == nil {
			return sentence
		}
		return "At " + result.Runs[*step].Step.String() + ": " + sentence
	}
	throughput, slo := result.Conclusions()
	return withoutEmpty([]string{about(result.Knee, throughput), about(result.BestWithinSLO, slo)})
}

// LoadTrouble lists a step's failures by cause, the streams that were not smooth, and the warnings.
// The lines may hold a server's text, and are not yet safe for a terminal.
func LoadTrouble(step load.StepResult) (lines []string) {
	for _, failure := range step.Failures {
		// The example may repeat the cause.
		example := strings.TrimLeft(strings.TrimPrefix(failure.Example, failure.Cause), ";: ")
		cause := strings.Join(withoutEmpty([]string{failure.Cause, example}), ": ")
		lines = append(lines, fmt.Sprintf("✗ %d × %s", failure.Count, cause))
	}
	streams := units.Count(step.Requests.OK+step.Requests.Failed, "stream")
	for _, id := range step.FlowProblems() {
		lines = append(lines, fmt.Sprintf("✗ %s in %d of %s", id, step.Findings[id], streams))
	}
	for _, warning := range step.Warnings {
		lines = append(lines, "! "+warning)
	}
	return lines
}

// StepFacts are a step's totals, as the client saw them.
func StepFacts(step load.StepResult) (facts Facts) {
	const outcomes = "%d ok, %d failed; %d of the ok ones have no TPOT"
	requests := step.Requests
	facts.Add("requests", fmt.Sprintf(outcomes, requests.OK, requests.Failed, requests.WithoutTPOT))
	facts.Add("output rate", OrReason(step.OutputRate, TotalRate))
	facts.Add("with input tokens", OrReason(step.TotalRate, TotalRate))
	facts.Add("request rate", OrReason(step.RequestRate, RequestRate))
	facts.Add("goodput", OrReason(step.Goodput, RequestRate))
	facts.Add("TPOT, mean of requests", OrReason(step.MeanTPOT, Time))
	facts.Add("TPOT, ΣG / Σ(N−1)", OrReason(step.PooledTPOT, Time))
	facts.Add("output counted by", Counts(step.CountSources))
	facts.Add("streams with findings", Counts(step.Findings))
	return facts
}

// ServerFacts are the server's own counters across a step, or why they are unknown.
func ServerFacts(server load.ServerFigures) (facts Facts) {
	if !server.OutputTokens.Known && !server.TTFT.Known && !server.TPOT.Known {
		return Facts{{"server's counters", OrReason(server.OutputTokens, Count)}}
	}
	facts.Add("server's counters", "over the same window")
	facts.Add("  output tokens", OrReason(server.OutputTokens, Count))
	facts.Add("  output rate", OrReason(server.OutputRate, TotalRate))
	facts.Add("  mean TTFT", OrReason(server.TTFT, Time))
	facts.Add("  mean TPOT", OrReason(server.TPOT, Time))
	return facts
}

// LoadMethod says what a run sent, and how its figures were taken.
func LoadMethod(plan load.Plan) (facts Facts) {
	const clocks = "at the client, from when a request was sent (or was due, at an arrival rate) " +
		"to its last output event"
	var stepLimits []string
	if plan.Requests > 0 {
		stepLimits = append(stepLimits, units.Count(plan.Requests, "request"))
	}
	if plan.Seconds > 0 {
		stepLimits = append(stepLimits, fmt.Sprintf("%g s of sending", plan.Seconds))
	}
	facts.Add("each step", strings.Join(stepLimits, " or ")+", on open connections where the server keeps them")
	facts.Add("warm-up", units.Count(plan.Warmup, "request")+" before the first step, outside every figure")
	facts.Add("prompts", plan.Prompts)
	facts.Add("replies", fmt.Sprintf("at most %d tokens, unless a prompt sets its own limit", plan.MaxTokens))
	facts.Add("clocks", clocks)
	facts.Add("window", "from the first measured request to the end of the last")
	facts.Add("tokens", "the output of successful requests, reasoning included")
	facts.Add("success", "a stream that has output and ends with a finish reason or terminator, and no error")
	facts.Add("limits", plan.SLO)
	return facts
}
