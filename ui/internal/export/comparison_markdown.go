package export

import (
	"strings"

	"tokbeat/probe/study"
	"tokbeat/ui/internal/format"
)

// ComparisonMarkdown is the summary of a comparison, for a pull request or for chat.
func ComparisonMarkdown(c study.Comparison, names [2]string) string {
	sides, table := comparedSides(c, names), format.DifferenceRows(&c)
	a, b := sides[0], sides[1]
	bothSides := func(name markdown, rate int) markdown {
		return labelled(name+", "+code(a.Rates[rate].Formula), a.rateText(rate)+" · "+b.rateText(rate))
	}
	differences := tableSection("Differences", "lrrrl", table[0], table[1:], func(row []string) []string { return row })
	differences.rank = func(i int) int { return rankOfDifference(c.Differences[i]) }
	return summary{
		headline: prose(strings.Join(c.Statements, " ")),
		subject:  []markdown{"A " + code(a.Title), "B " + code(b.Title)},
		facts:    []markdown{a.line(), b.line(), bothSides("Decode rate", 0), bothSides("End-to-end rate", 1)},
		sections: []section{
			differences,
			listSection("Warnings", c.Warnings, func(warning string) markdown { return "! " + prose(warning) }),
		},
	}.String()
}

// rankOfDifference puts last a figure that a side lacks, and before it the rates, which stand above the table too.
func rankOfDifference(d study.Difference) int {
	switch {
	case !d.Change.Known:
		return 2
	case strings.HasSuffix(d.Name, "_tps"):
		return 1
	}
	return 0
}

// line has the side's verdict, its findings, how it was measured, and the id that a log is likeliest to know it by.
func (s comparedSide) line() markdown {
	var findings []string
	for _, finding := range problemsFirst(s.Findings) {
		findings = append(findings, finding.ID)
	}
	parts := []markdown{verdictLine(s.Verdict()), labelled("findings", code(strings.Join(findings, ", ")))}
	measured := "has no times"
	if clock := format.MeasuredAt(s.Clock); clock != "" {
		measured = "measured " + clock
	}
	if s.Window.Total.Known {
		measured += "; N is " + format.CountSource(s.Window.Total)
	}
	parts = append(parts, prose(format.List(measured, s.Runs)))
	if ids := format.IDFacts(s.Report); len(ids) > 0 {
		parts = append(parts, idLine(ids[0]))
	}
	return labelled(prose(s.Letter), join(" · ", parts...))
}

func (s comparedSide) rateText(index int) markdown {
	rate := s.Rates[index]
	if !rate.Known {
		return prose(s.Letter + " is " + format.OrReason(rate.Figure, format.Rate))
	}
	text := prose(s.Letter) + " " + bold(prose(format.Rate(rate.Figure))) + " = " + code(rate.Numbers)
	return join(", ", text, labelled("caveat", prose(rate.Caveat)))
}
