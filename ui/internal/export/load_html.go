package export

import (
	"io"
	"slices"

	"tokbeat/probe/load"
	"tokbeat/ui/internal/format"
)

// A loadPage is what load.html shows.
type loadPage struct {
	Title, Summary, Stop string
	Conclusions          []string
	Steps                []stepSection
	Facts                format.Facts
}

type stepSection struct {
	load.StepResult
	Pattern, TotalNumbers string
	Trouble               []string
	Facts                 format.Facts
	Distributions         []distributionRow

	// TotalBar and UserBar are percentages of the highest of each rate in the run.
	TotalBar, UserBar float64
}

// LoadHTML writes one page about a load run, which needs no network and runs no script.
func LoadHTML(w io.Writer, name string, result load.Result) error {
	plan := result.Plan
	about := format.Facts{{Name: "url", Value: plan.URL}, {Name: "note", Value: plan.Note}}
	page := loadPage{
		Title: format.List(name, plan.Model), Summary: format.LoadSummary(result), Stop: result.Stop,
		Conclusions: format.SweepConclusions(result), Facts: append(about, format.LoadMethod(plan)...),
	}
	var highestTotal, highestUser float64
	for _, step := range result.Runs {
		highestTotal, highestUser = max(highestTotal, step.OutputRate.Value), max(highestUser, step.DecodeRate.P50)
	}
	for _, step := range result.Runs {
		page.Steps = append(page.Steps, stepSection{
			StepResult: step, Pattern: plan.Pattern(step.Step), TotalNumbers: format.TotalFormula(step),
			Trouble:       format.LoadTrouble(step),
			Facts:         slices.Concat(format.StepFacts(step), format.ServerFacts(step.Server)),
			Distributions: distributionRows(format.StepMeasures(step)),
			TotalBar:      percentOf(step.OutputRate.Value, highestTotal),
			UserBar:       percentOf(step.DecodeRate.P50, highestUser),
		})
	}
	return writePage(w, "load.html", page)
}

func percentOf(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * part / whole
}
