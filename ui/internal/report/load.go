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
	"tokbeat/ui/internal/theme"
)

// Load is the text report of a load run.
func Load(result load.Result) string {
	plan := result.Plan
	blocks := [][]string{append([]string{"tokbeat  load"}, facts(
		[2]string{"url", plan.URL}, [2]string{"model", plan.Model}, [2]string{"note", plan.Note}, [2]string{"stopped", result.Stop})...)}
	if len(plan.Steps) > 1 {
		blocks = append(blocks, panel.SweepCurve(result, width, 13), panel.SweepTable(result))
	}
	for _, run := range result.Runs {
		blocks = append(blocks, loadStep(plan, run)...)
	}
	return plain(append(blocks, method(result))...)
}

func loadStep(plan load.Plan, run load.StepResult) [][]string {
	perSecond := func(f probe.Figure) string { return format.Number(f) + " req/s" }
	n := run.Requests
	client := facts(
		[2]string{"requests", fmt.Sprintf("%d ok, %d failed; %d of the ok ones have no TPOT", n.OK, n.Failed, n.WithoutTPOT)},
		[2]string{"output rate", format.OrReason(run.OutputRate, format.Rate)},
		[2]string{"with input tokens", format.OrReason(run.TotalRate, format.Rate)},
		[2]string{"request rate", format.OrReason(run.RequestRate, perSecond)},
		[2]string{"goodput", format.OrReason(run.Goodput, perSecond)},
		[2]string{"TPOT, mean of requests", format.OrReason(run.MeanTPOT, format.Time)},
		[2]string{"TPOT, ΣG / Σ(N−1)", format.OrReason(run.PooledTPOT, format.Time)},
		[2]string{"output counted by", format.Counts(run.CountSources)},
		[2]string{"streams with findings", format.Counts(run.Findings)},
	)
	if n.Warmup > 0 {
		client = append(client, fmt.Sprintf("Apart from these: %s, median TTFT %s.", units.Count(n.Warmup, "warm-up request"), format.Time(run.WarmupTTFT.Median())))
	}
	var trouble, leftOut []string
	for _, line := range panel.LoadTrouble(run) {
		trouble = append(trouble, layout.Wrap(theme.Plain, line, width)...)
	}
	columns := []panel.Column{
		{Name: "TTFT, ms", Distribution: run.TTFT}, {Name: "first answer, ms", Distribution: run.FirstAnswer}, {Name: "E2E, ms", Distribution: run.E2E},
		{Name: "TPOT, ms", Distribution: run.TPOT}, {Name: "gaps, ms", Distribution: run.Gaps}, {Name: "ITL, ms", Distribution: run.ITL},
		{Name: "decode, tok/s", Distribution: run.DecodeRate, IsStreamRate: true},
		{Name: "end-to-end, tok/s", Distribution: run.E2ERate, IsStreamRate: true},
		{Name: "input tokens", Distribution: run.Input}, {Name: "cached tokens", Distribution: run.Cached}, {Name: "output tokens", Distribution: run.Output},
		{Name: "server's TPOT, ms", Distribution: run.StreamTPOT},
	}
	for i, c := range columns {
		if c.Estimated {
			columns[i].Name = "~" + c.Name
		}
		if name, _, _ := strings.Cut(c.Name, ","); c.LeftOut > 0 {
			leftOut = append(leftOut, fmt.Sprintf("%s %d", name, c.LeftOut))
		}
	}
	table := panel.Percentiles(columns...)
	if leftOut != nil {
		table = append(table, layout.Wrap(theme.Plain, "Left out as unknown: "+strings.Join(leftOut, ", ")+".", width)...)
	}
	if run.PercentileError > 0 {
		table = append(table, fmt.Sprintf("The largest distributions are sketched: their percentiles are within %g%%.", 100*run.PercentileError))
	}
	return [][]string{
		slices.Concat([]string{layout.Rule(plan.Pattern(run.Step), "", width)}, panel.LoadCards(run, probe.Figure{}, 0, width), trouble),
		client, table, serverCounters(run.Server),
	}
}

func serverCounters(s load.ServerFigures) []string {
	if !s.OutputTokens.Known && !s.TTFT.Known && !s.TPOT.Known {
		return layout.Wrap(theme.Plain, "The server's own counters are unknown: "+s.OutputTokens.Reason+".", width)
	}
	return facts(
		[2]string{"server's counters", "over the same window"},
		[2]string{"  output tokens", format.OrReason(s.OutputTokens, format.Count)}, [2]string{"  output rate", format.OrReason(s.OutputRate, format.Rate)},
		[2]string{"  mean TTFT", format.OrReason(s.TTFT, format.Time)}, [2]string{"  mean TPOT", format.OrReason(s.TPOT, format.Time)},
	)
}

func method(result load.Result) []string {
	plan := result.Plan
	var limits []string
	if plan.Requests > 0 {
		limits = append(limits, units.Count(plan.Requests, "request"))
	}
	if plan.Seconds > 0 {
		limits = append(limits, fmt.Sprintf("%g s of sending", plan.Seconds))
	}
	return append([]string{layout.Rule("Method", "", width)}, facts(
		[2]string{"each step", strings.Join(limits, " or ") + ", on open connections where the server keeps them"},
		[2]string{"warm-up", units.Count(plan.Warmup, "request") + " before the first step, outside every figure"},
		[2]string{"prompts", plan.Prompts},
		[2]string{"replies", fmt.Sprintf("at most %d tokens, unless a prompt sets its own limit", plan.MaxTokens)},
		[2]string{"clocks", "at the client, from when a request was sent (or was due, at an arrival rate) to its last output event"},
		[2]string{"window", "from the first measured request to the end of the last"},
		[2]string{"tokens", "the output of successful requests, reasoning included"},
		[2]string{"success", "a stream that ends with a finish reason or terminator, and no error"},
		[2]string{"limits", plan.SLO},
	)...)
}
