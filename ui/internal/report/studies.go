package report

import (
	"fmt"
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

// Comparison is the report of the compare command.
func Comparison(c study.Comparison, names [2]string) string {
	sources := format.Facts{{Name: "A", Value: format.Title(names[0], c.A)}}
	sources.Add("B", format.Title(names[1], c.B))
	return joinBlocks(
		panel.ComparisonStatements(&c, width),
		titled("compare", sources),
		panel.ComparisonTimelines(&c, format.SideTitles(names, c.A, c.B), width),
		panel.ComparisonFigures(&c, width, layout.Table),
		aboutSide("A", c.A),
		aboutSide("B", c.B),
	)
}

// aboutSide has what finds the stream that stands for a side in a log, or nothing if none of that is known.
func aboutSide(side string, r *probe.Report) []string {
	facts := append(format.Facts{{Name: "started", Value: r.Request.Started}}, format.IDFacts(r)...)
	for _, mark := range format.MarkFacts(r) {
		facts.Add("mark", format.List(mark.Name, mark.Value))
	}
	if lines := listFacts(facts); len(lines) > 0 {
		return section("The stream shown for "+side, "", lines)
	}
	return nil
}

// Waits is the report of the ttft command.
func Waits(s study.WaitStudy) string {
	const coldStartNote = "The cold start is the one first request against each warm one of its length. " +
		"It is cold only if the server was idle, and no other figure uses it."
	var about format.Facts
	about.Add("url", s.URL)
	about.Add("model", s.Model)
	about.Add("stopped", s.Failure)
	return joinBlocks(
		titled("ttft", about),
		section("What each part costs", "median (range)", listFacts(waitCosts(s))),
		paragraph(coldStartNote),
		panel.WaitPlot(s, width),
		trialTable(s.Trials),
	)
}

func waitCosts(s study.WaitStudy) (costs format.Facts) {
	coldStart := medianAndRange(s.ColdStart)
	if s.ColdStart.N > 0 && !s.ColdStartFound() {
		coldStart = fmt.Sprintf("none beyond the noise (n=%d)", s.ColdStart.N)
	}
	cache := "none found"
	if s.CacheFound {
		cache = "found"
	}
	costs.Add("a new connection", medianAndRange(s.Connection))
	costs.Add("cold start", coldStart)
	costs.Add("prefix cache", cache+"; a repeat saves "+medianAndRange(s.CacheSaving))
	costs.Add("1,000 prompt tokens", medianAndRange(s.PerThousand))
	costs.Add("the shortest prompt, warm", medianAndRange(s.Shortest))
	return costs
}

func medianAndRange(d probe.Distribution) string {
	if d.N == 0 {
		return "unknown: the series stopped too soon"
	}
	return fmt.Sprintf("%s  (%s to %s, n=%d)", units.Time(d.P50), units.Time(d.Min), units.Time(d.Max), d.N)
}

func trialTable(trials []study.Trial) []string {
	rows := [][]string{{"round", "condition", "prompt tokens", "cached", "connection", "TTFT"}}
	for _, trial := range trials {
		rows = append(rows, []string{
			strconv.Itoa(trial.Round),
			trial.Condition,
			format.Count(trial.PromptTokens),
			format.Count(trial.Cached),
			units.Time(trial.Setup),
			format.Time(trial.TTFT),
		})
	}
	return layout.Table("rlrrrr", rows...)
}
