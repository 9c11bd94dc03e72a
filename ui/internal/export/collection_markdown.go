package export

import (
	"fmt"
	"slices"
	"strconv"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// CollectionMarkdown is the summary of several streams. It lists those with a problem or, if none has one, them all.
func CollectionMarkdown(r *probe.CollectionReport) string {
	problems := slices.DeleteFunc(slices.Clone(r.Rows), func(row probe.Row) bool { return !row.Verdict.Problem })
	streams := listSection("Problems", problems, problemLine)
	if len(problems) == 0 {
		columns := []string{"#", "", "TTFT", "in", "cached", "out", "decode/s", "e2e/s", "ends in", "name"}
		streams = tableSection("Streams", "rlrrrrrrll", columns, r.Rows, streamCells)
	}
	count := func(sum probe.Figure) string { return format.Count(sum) + " (" + format.CountSource(sum) + ")" }
	output := format.List(format.OrReason(r.Output, count), r.Output.Caveat)
	place, caveat := format.PooledMeasuredAt(r.Rows)
	decode := labelled(prose(format.WithPlace("Decode rate", place)), prose(spread(r.DecodeRate, format.Rate)))
	return summary{
		headline: prose(format.CollectionCounts(r)),
		subject:  []markdown{prose(r.Name)},
		facts: []markdown{
			labelled("Time", prose(r.Summary)),
			labelled("TTFT", prose(spread(r.TTFT, format.Time))),
			join(" · ", decode, "each is "+code(format.DecodeDefinition), labelled("caveat", prose(caveat))),
			labelled("Output tokens", prose(output)),
		},
		sections: []section{
			listSection("Findings across streams", r.Findings, func(f probe.CollectionFinding) markdown {
				return "! " + evidenceAndAdvice(f.ID, f.Summary, f.Advice)
			}),
			benchmarkList(r.Benchmarks),
			streams,
		},
	}.String()
}

// benchmarkList has each run's figures before any run's reasons, since the summary may have room for few lines.
func benchmarkList(runs []probe.BenchmarkComparison) section {
	var figures, reasons []markdown
	for _, run := range runs {
		var name markdown
		if len(runs) > 1 {
			name = code(run.Name)
		}
		if line := format.BenchmarkLine(run); line != "" {
			figures = append(figures, join(" · ", name, prose(line)))
		}
		for _, reason := range run.Reasons {
			reasons = append(reasons, join(" · ", name, prose(reason)))
		}
	}
	return listSection("The tool's own summary", append(figures, reasons...), func(l markdown) markdown { return l })
}

// spread gives a distribution's median and range and what it leaves out, or why it is unknown.
func spread(d probe.Distribution, write func(probe.Figure) string) string {
	if d.N == 0 {
		return format.OrReason(d.Median(), write)
	}
	text := "median " + write(d.Median())
	if least, most := write(statistic(d, d.Min)), write(d.Largest()); least != most {
		text += ", from " + least + " to " + most
	}
	if d.LeftOut > 0 {
		text += fmt.Sprintf(" (%d unknown left out)", d.LeftOut)
	}
	return text
}

func problemLine(row probe.Row) markdown {
	number := code("#" + strconv.Itoa(row.Entry.ID))
	return "✗ " + join(": ", join(" ", number, code(row.Entry.Name)), prose(row.Verdict.Text))
}

func streamCells(row probe.Row) []string {
	glyph := format.VerdictGlyph(row.Verdict)
	if len(row.Findings) > 0 {
		glyph = "!"
	}
	return []string{
		strconv.Itoa(row.Entry.ID), glyph, format.Time(row.TTFT),
		format.Count(row.Input), format.Count(row.Cached), format.Count(row.Output),
		format.BareRate(row.DecodeRate), format.BareRate(row.E2ERate), row.EndsIn(), row.Entry.Name,
	}
}
