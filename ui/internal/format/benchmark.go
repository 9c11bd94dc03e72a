package format

import (
	"slices"

	"tokbeat/probe"
)

// BenchmarkTable has a heading, and a row for each figure that the tool gives: its name, the tool's value and
// tokbeat's. It is nil if the tool gives none.
func BenchmarkTable(c probe.BenchmarkComparison) [][]string {
	var rows [][]string
	add := func(name string, theirs, ours probe.Figure, write func(probe.Figure) string) {
		if theirs.Known {
			rows = append(rows, []string{name, write(theirs), write(ours)})
		}
	}
	add("requests", c.Theirs.Requests, c.Ours.Requests, Count)
	add("output tokens", c.Theirs.Output, c.Ours.Output, Count)
	add("mean TTFT", c.Theirs.MeanTTFT, c.Ours.MeanTTFT, Time)
	add("p50 TTFT", c.Theirs.MedianTTFT, c.Ours.MedianTTFT, Time)
	add("p99 TTFT", c.Theirs.P99TTFT, c.Ours.P99TTFT, Time)
	add("mean gap", c.Theirs.MeanGap, c.Ours.MeanGap, Time)
	add("p50 gap", c.Theirs.MedianGap, c.Ours.MedianGap, Time)
	add("p99 gap", c.Theirs.P99Gap, c.Ours.P99Gap, Time)
	add("mean TPOT", c.Theirs.MeanTPOT, c.Ours.MeanTPOT, Time)
	if rows == nil {
		return nil
	}
	return slices.Insert(rows, 0, []string{"", c.Tool, "tokbeat"})
}

// BenchmarkLine gives the two means of TTFT in one sentence, or is "" if the tool gives none.
func BenchmarkLine(c probe.BenchmarkComparison) string {
	if !c.Theirs.MeanTTFT.Known {
		return ""
	}
	theirs, ours := Time(c.Theirs.MeanTTFT), Time(c.Ours.MeanTTFT)
	return "Mean TTFT is " + theirs + " by " + c.Tool + ", and " + ours + " by tokbeat."
}
