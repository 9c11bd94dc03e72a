package export

import (
	"math"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
)

// Markdown is a stream's summary, for a pull request or for chat.
func Markdown(name string, r *probe.Report) string {
	subject := []markdown{code(name), code(r.Request.Model), startOf(r), prose(r.Request.Note)}
	if r.Ending.Kind == probe.Streaming {
		subject = append(subject, bold("still streaming"))
	}
	rates := bothRates(r)
	facts := []markdown{rateLine(rates[0]), rateLine(rates[1]), waitLine(r), sparklineLine(r)}
	for _, caveat := range format.Caveats(r.Metrics) {
		facts = append(facts, labelled("Caveat", prose(caveat)))
	}
	return summary{
		headline: verdictLine(r.Verdict()),
		subject:  subject,
		facts:    append(facts, labelled("Source", prose(strings.Join(r.Remarks, " · ")))),
		sections: []section{
			listSection("Findings", problemsFirst(r.Findings), findingLine),
			listSection("Marks", format.MarkFacts(r), markLine),
			listSection("Ids", format.IDFacts(r), idLine),
		},
	}.String()
}

func verdictLine(verdict probe.Verdict) markdown {
	return markdown(format.VerdictGlyph(verdict)) + " " + prose(verdict.Text)
}

func startOf(r *probe.Report) markdown {
	if start, isKnown := r.WallClock(0); isKnown {
		return markdown(start.Format(time.DateTime + " MST"))
	}
	return ""
}

func rateLine(rate statedRate) markdown {
	if !rate.Known {
		return labelled(prose(rate.Name), prose(format.OrReason(rate.Figure, format.Rate)))
	}
	equation := join(" = ", bold(prose(format.Rate(rate.Figure))), code(rate.Formula), code(rate.Numbers))
	return labelled(prose(rate.Name), equation) + " · " + prose(rate.Count)
}

func waitLine(r *probe.Report) markdown {
	ttft, gap := format.OrReason(r.Metrics.TTFT, format.Time), format.OrReason(r.Gaps.Largest(), format.Time)
	return join(" ", "TTFT", prose(ttft)+";", "longest gap", prose(gap)+".", prose(r.Why))
}

// sparklineLine has the count alone if there are no times to spread it over.
func sparklineLine(r *probe.Report) markdown {
	events := index.New(r)
	if r.Timed() && events.End() > 0 && r.Counts.OutputEvents > 0 {
		label := "Tokens as they came, over " + prose(units.Duration(events.End()))
		return labelled(label, code(sparkline(events)))
	}
	withSource := func(count probe.Figure) string {
		return format.Count(count) + ", which is " + format.CountSource(count)
	}
	return labelled("Output tokens", prose(format.OrReason(r.Tokens.Output, withSource)))
}

// sparkline has a bar for the tokens in each equal slice of a stream's time, and a dot for a slice with none.
func sparkline(events *index.EventIndex) string {
	const slicesOfTime = 32
	glyphs, counts := []rune("·▁▂▃▄▅▆▇█"), make([]int, slicesOfTime)
	before := 0
	for i := range counts {
		upToEnd := events.TokensBy(events.End() - events.End()/slicesOfTime*time.Duration(slicesOfTime-1-i))
		counts[i], before = upToEnd-before, upToEnd
	}
	fullest, line := float64(max(slices.Max(counts), 1)), make([]rune, len(counts))
	for i, count := range counts {
		line[i] = glyphs[int(math.Ceil(float64(count)/fullest*float64(len(glyphs)-1)))]
	}
	return string(line)
}

// problemsFirst keeps a note from taking the place of a problem where there is no room for both.
func problemsFirst(findings []probe.Finding) []probe.Finding {
	isNote := func(f probe.Finding) bool { return !f.IsProblem() }
	return append(
		slices.DeleteFunc(slices.Clone(findings), isNote),
		slices.DeleteFunc(slices.Clone(findings), probe.Finding.IsProblem)...,
	)
}

func findingLine(f probe.Finding) markdown {
	if f.IsProblem() {
		return "✗ " + evidenceAndAdvice(f.ID, f.Evidence, f.Advice)
	}
	return "● " + evidenceAndAdvice(f.ID, f.Evidence, f.Advice)
}

func evidenceAndAdvice(id, evidence, advice string) markdown {
	return join(": ", code(id), join(" → ", prose(evidence), prose(advice)))
}

// markLine starts with a glyph, since a note such as "1. first" would otherwise start a list of its own.
func markLine(mark format.Fact) markdown {
	return "◆ " + join(": ", prose(mark.Name), prose(mark.Value))
}

func idLine(id format.Fact) markdown { return labelled(prose(id.Name), code(id.Value)) }
