package report

import (
	"fmt"

	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

// Load is the report of a load run. It starts with the server's total beside each user's rate.
func Load(result load.Result) string {
	const curveRows = 13
	plan := result.Plan
	var about format.Facts
	about.Add("url", plan.URL)
	about.Add("model", plan.Model)
	about.Add("note", plan.Note)
	about.Add("stopped", result.Stop)

	blocks := [][]string{paragraph(format.LoadSummary(result)), titled("load", about)}
	if len(plan.Steps) > 1 {
		blocks = append(blocks, panel.SweepCurve(result, width, curveRows), panel.SweepTable(result, layout.Table))
	}
	for _, step := range result.Runs {
		overview := section(plan.Pattern(step.Step), "", stepOverview(step))
		counters := listFacts(format.ServerFacts(step.Server))
		blocks = append(blocks, overview, clientFigures(step), distributions(step), counters)
	}
	return joinBlocks(append(blocks, section("Method", "", listFacts(format.LoadMethod(plan))))...)
}

func stepOverview(step load.StepResult) []string {
	lines := panel.LoadScene{Step: step}.Cards(width, panel.CardsHeight)
	for _, trouble := range format.LoadTrouble(step) {
		lines = append(lines, paragraph(trouble)...)
	}
	return lines
}

func clientFigures(step load.StepResult) []string {
	lines := listFacts(format.StepFacts(step))
	if requests := step.Requests; requests.Warmup > 0 {
		warmups, wait := units.Count(requests.Warmup, "warm-up request"), format.Time(step.WarmupTTFT.Median())
		lines = append(lines, fmt.Sprintf("Apart from these: %s, median TTFT %s.", warmups, wait))
	}
	return lines
}

// distributions is the table of a step's percentiles, with notes on what they leave out and how exact they are.
func distributions(step load.StepResult) []string {
	const sketched = "The largest distributions are sketched: their percentiles are within %g%%."
	lines := percentileTable(format.StepMeasures(step))
	if step.PercentileError > 0 {
		lines = append(lines, fmt.Sprintf(sketched, 100*step.PercentileError))
	}
	return lines
}
