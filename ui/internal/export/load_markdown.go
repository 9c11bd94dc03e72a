package export

import (
	"fmt"
	"math/bits"
	"strings"

	"tokbeat/probe/load"
	"tokbeat/ui/internal/format"
)

// LoadMarkdown is the summary of a load run: the figures of its one step, or a row for each of several.
func LoadMarkdown(name string, result load.Result) string {
	s := summary{
		headline: prose(format.LoadSummary(result)),
		subject:  []markdown{code(name), code(result.Plan.Model), prose(result.Plan.Note)},
		facts:    []markdown{labelled("Incomplete", prose(result.Stop))},
	}
	if len(result.Plan.Steps) == 1 && len(result.Runs) == 1 {
		s.facts = append(s.facts, stepLines(result.Plan, result.Runs[0])...)
	} else {
		s.facts = append(s.facts, "At the client, the total is "+code(format.TotalDefinition)+
			", and a user's rate is the median of "+code(format.DecodeDefinition))
		for _, conclusion := range format.SweepConclusions(result) {
			s.facts = append(s.facts, prose(conclusion))
		}
		steps := tableSection("Steps", "lrrrrrr", format.SweepColumns(), result.Runs, format.SweepCells)
		steps.rank = func(i int) int { return rankOfStep(result, i) }
		s.sections = []section{steps}
	}
	s.facts = append(s.facts, labelled("Requests, by who counted their tokens", prose(countSources(result))))
	s.sections = append(s.sections, listSection("Failures and warnings", troubleOf(result), prose))
	return s.String()
}

func stepLines(plan load.Plan, step load.StepResult) []markdown {
	total := prose(format.OrReason(step.OutputRate, format.TotalRate))
	if step.OutputRate.Known {
		total = join(" = ", bold(total), code(format.TotalDefinition), code(format.TotalFormula(step)))
	}
	requests := fmt.Sprintf("%d ok, %d failed; %s", step.Requests.OK, step.Requests.Failed, plan.Pattern(step.Step))
	decode, endToEnd := code(format.DecodeDefinition), code(format.EndToEndDefinition)
	lines := []markdown{
		"All users together, at the client: " + total,
		"Each user's decode rate, " + decode + ": " + prose(spread(step.DecodeRate, format.Rate)),
		"Each user's end-to-end rate, " + endToEnd + ": " + prose(spread(step.E2ERate, format.Rate)),
		"TTFT: " + prose(spread(step.TTFT, format.Time)),
		"Requests: " + prose(requests),
	}
	if plan.SLO != "" {
		goodput := prose(format.OrReason(step.Goodput, format.RequestRate))
		lines = append(lines, "Goodput within "+code(plan.SLO)+": "+goodput)
	}
	if counted := step.Server.OutputRate; counted.Known {
		lines = append(lines, "The total by the server's own counters: "+prose(format.TotalRate(counted)))
	}
	return lines
}

// rankOfStep keeps the ends of a sweep and the steps that its conclusions are about, and thins the rest out evenly.
func rankOfStep(result load.Result, step int) int {
	is := func(marked *int) bool { return marked != nil && *marked == step }
	if step == 0 || step == len(result.Runs)-1 || is(result.Knee) || is(result.BestWithinSLO) {
		return -bits.UintSize
	}
	return -bits.TrailingZeros(uint(step))
}

// countSources counts the successful requests of all steps, by the source of their output's count.
func countSources(result load.Result) string {
	requests := map[string]int{}
	for _, step := range result.Runs {
		for source, count := range step.CountSources {
			requests[source] += count
		}
	}
	return format.Counts(requests)
}

// troubleOf has the trouble of every step. In a sweep each line names its step, and the heaviest load comes first.
func troubleOf(result load.Result) (lines []string) {
	for _, step := range result.Runs {
		own := format.LoadTrouble(step)
		for i, line := range own {
			if glyph, text, _ := strings.Cut(line, " "); len(result.Plan.Steps) > 1 {
				own[i] = fmt.Sprintf("%s At %s: %s", glyph, step.Step, text)
			}
		}
		lines = append(own, lines...)
	}
	return lines
}
