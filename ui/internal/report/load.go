package report

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

// Load is the report of a load run.
func Load(result load.Result) string {
	const curveRows = 13
	plan := result.Plan
	var about format.Facts
	about.Add("url", plan.URL)
	about.Add("model", plan.Model)
	about.Add("note", plan.Note)
	about.Add("stopped", result.Stop)

	blocks := [][]string{titled("load", about)}
	if len(plan.Steps) > 1 {
		blocks = append(blocks, panel.SweepCurve(result, width, curveRows), panel.SweepTable(result, layout.Table))
	}
	for _, step := range result.Runs {
		overview := section(plan.Pattern(step.Step), "", stepOverview(step))
		blocks = append(blocks, overview, clientFigures(step), distributions(step), serverCounters(step.Server))
	}
	return joinBlocks(append(blocks, section("Method", "", method(plan)))...)
}

func stepOverview(step load.StepResult) []string {
	lines := panel.LoadScene{Step: step}.Cards(width, panel.CardsHeight)
	for _, trouble := range panel.LoadTrouble(step) {
		lines = append(lines, paragraph(trouble)...)
	}
	return lines
}

func clientFigures(step load.StepResult) []string {
	const outcomes = "%d ok, %d failed; %d of the ok ones have no TPOT"
	requestRate := func(rate probe.Figure) string { return format.Number(rate) + " req/s" }
	requests := step.Requests

	var facts format.Facts
	facts.Add("requests", fmt.Sprintf(outcomes, requests.OK, requests.Failed, requests.WithoutTPOT))
	facts.Add("output rate", format.OrReason(step.OutputRate, format.Rate))
	facts.Add("with input tokens", format.OrReason(step.TotalRate, format.Rate))
	facts.Add("request rate", format.OrReason(step.RequestRate, requestRate))
	facts.Add("goodput", format.OrReason(step.Goodput, requestRate))
	facts.Add("TPOT, mean of requests", format.OrReason(step.MeanTPOT, format.Time))
	facts.Add("TPOT, ΣG / Σ(N−1)", format.OrReason(step.PooledTPOT, format.Time))
	facts.Add("output counted by", format.Counts(step.CountSources))
	facts.Add("streams with findings", format.Counts(step.Findings))

	lines := listFacts(facts)
	if requests.Warmup > 0 {
		warmups, wait := units.Count(requests.Warmup, "warm-up request"), format.Time(step.WarmupTTFT.Median())
		lines = append(lines, fmt.Sprintf("Apart from these: %s, median TTFT %s.", warmups, wait))
	}
	return lines
}

// distributions is the table of a step's percentiles, with notes on what they leave out and how exact they are.
func distributions(step load.StepResult) []string {
	const sketched = "The largest distributions are sketched: their percentiles are within %g%%."
	const streamRate = "tok/s"
	var all []panel.Series
	var leftOut []string
	add := func(name, unit string, distribution probe.Distribution) {
		label := format.EstimateMark(distribution.Estimated) + name
		if unit != "" {
			label += ", " + unit
		}
		all = append(all, panel.Series{Name: label, Distribution: distribution, IsStreamRate: unit == streamRate})
		if distribution.LeftOut > 0 {
			leftOut = append(leftOut, fmt.Sprintf("%s %d", name, distribution.LeftOut))
		}
	}
	add("TTFT", "ms", step.TTFT)
	add("first answer", "ms", step.FirstAnswer)
	add("E2E", "ms", step.E2E)
	add("TPOT", "ms", step.TPOT)
	add("gaps", "ms", step.Gaps)
	add("ITL", "ms", step.ITL)
	add("decode", streamRate, step.DecodeRate)
	add("end-to-end", streamRate, step.E2ERate)
	add("input tokens", "", step.Input)
	add("cached tokens", "", step.Cached)
	add("output tokens", "", step.Output)
	add("server's TPOT", "ms", step.StreamTPOT)

	var notes []string
	if len(leftOut) > 0 {
		notes = paragraph("Left out as unknown: " + strings.Join(leftOut, ", ") + ".")
	}
	if step.PercentileError > 0 {
		notes = append(notes, fmt.Sprintf(sketched, 100*step.PercentileError))
	}
	return slices.Concat(panel.Percentiles(all...), notes)
}

func serverCounters(server load.ServerFigures) []string {
	if !server.OutputTokens.Known && !server.TTFT.Known && !server.TPOT.Known {
		return paragraph("The server's own counters are unknown: " + server.OutputTokens.Reason + ".")
	}
	var facts format.Facts
	facts.Add("server's counters", "over the same window")
	facts.Add("  output tokens", format.OrReason(server.OutputTokens, format.Count))
	facts.Add("  output rate", format.OrReason(server.OutputRate, format.Rate))
	facts.Add("  mean TTFT", format.OrReason(server.TTFT, format.Time))
	facts.Add("  mean TPOT", format.OrReason(server.TPOT, format.Time))
	return listFacts(facts)
}

func method(plan load.Plan) []string {
	const clocks = "at the client, from when a request was sent (or was due, at an arrival rate) " +
		"to its last output event"
	var stepLimits []string
	if plan.Requests > 0 {
		stepLimits = append(stepLimits, units.Count(plan.Requests, "request"))
	}
	if plan.Seconds > 0 {
		stepLimits = append(stepLimits, fmt.Sprintf("%g s of sending", plan.Seconds))
	}
	var facts format.Facts
	facts.Add("each step", strings.Join(stepLimits, " or ")+", on open connections where the server keeps them")
	facts.Add("warm-up", units.Count(plan.Warmup, "request")+" before the first step, outside every figure")
	facts.Add("prompts", plan.Prompts)
	facts.Add("replies", fmt.Sprintf("at most %d tokens, unless a prompt sets its own limit", plan.MaxTokens))
	facts.Add("clocks", clocks)
	facts.Add("window", "from the first measured request to the end of the last")
	facts.Add("tokens", "the output of successful requests, reasoning included")
	facts.Add("success", "a stream that ends with a finish reason or terminator, and no error")
	facts.Add("limits", plan.SLO)
	return listFacts(facts)
}
