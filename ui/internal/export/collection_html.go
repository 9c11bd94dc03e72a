package export

import (
	"io"
	"strings"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// A collectionPage is what collection.html shows.
type collectionPage struct {
	*probe.CollectionReport
	Counts        string
	Totals        format.Facts
	Distributions []distributionRow
	Waterfall     waterfall
	Lines         []streamLine
	Runs          []benchmarkSection
}

// A benchmarkSection is a run of another tool, with the table of both summaries.
type benchmarkSection struct {
	probe.BenchmarkComparison
	Table [][]string
}

// A streamLine is a row of the page's table.
type streamLine struct {
	probe.Row
	StartText, FindingList string
	Bars                   []bar
}

// CollectionHTML writes one page about several streams, which needs no network and runs no script.
func CollectionHTML(w io.Writer, r *probe.CollectionReport) error {
	content := collectionPage{
		CollectionReport: r,
		Counts:           format.CollectionCounts(r),
		Totals:           format.CollectionTotals(r),
		Waterfall:        newWaterfall(r.Rows),
		Distributions:    distributionRows(format.CollectionMeasures(r)),
	}
	for _, row := range r.Rows {
		line := streamLine{row, format.Dash, strings.Join(format.FindingIDs(row), " "), content.Waterfall.barsOf(row)}
		if row.Start.Known {
			line.StartText = format.Offset(row.Start.Value)
		}
		content.Lines = append(content.Lines, line)
	}
	for _, run := range r.Benchmarks {
		content.Runs = append(content.Runs, benchmarkSection{run, format.BenchmarkTable(run)})
	}
	return writePage(w, "collection.html", content)
}
