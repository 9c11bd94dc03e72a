package report

import (
	"fmt"
	"slices"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// The most items in each list of a collection's report.
const maxFindingsOfAKind, maxListedStreams, maxListedFiles, maxListedRuns = 3, 40, 20, 10

// Collection is the report of several streams. It starts with how many have a problem, and where the time went.
func Collection(r *probe.CollectionReport) string {
	answer := append(paragraph(format.CollectionCounts(r)), paragraph(r.Summary)...)
	title := layout.Hang("tokbeat  ", theme.Plain, r.Name, width)
	return joinBlocks(slices.Concat(
		[][]string{answer, title, panel.CollectionFindings(r, maxFindingsOfAKind, width)},
		[][]string{panel.Benchmarks(r, maxListedRuns, width)},
		streamTables(r),
		[][]string{
			section("Totals", "", listFacts(format.CollectionTotals(r))),
			percentileTable(format.CollectionMeasures(r)),
			problemStreams(r),
			panel.UnreadableFiles(r, maxListedFiles, width),
		},
	)...)
}

// andMore is the last line of a list that leaves some streams out, or nothing if it leaves none.
func andMore(count int) []string {
	if count <= 0 {
		return nil
	}
	return []string{fmt.Sprintf("… and %d more; --json or --csv has all.", count)}
}

// streamTables lists every stream or, of too many, those that need attention and then the first of the others.
func streamTables(r *probe.CollectionReport) (blocks [][]string) {
	const maxOthers = 10
	if len(r.Rows) <= maxListedStreams {
		return [][]string{panel.CollectionText(r, width)}
	}
	add := func(title string, needsAttention bool, most int) {
		count := 0
		part := r.Only(func(row probe.Row) bool {
			if row.NeedsAttention() != needsAttention {
				return false
			}
			count++
			return count <= most
		})
		if count > 0 {
			table := append(panel.CollectionText(part, width), andMore(count-most)...)
			blocks = append(blocks, section(title, "", table))
		}
	}
	if add("Streams that need attention", true, maxListedStreams); blocks == nil {
		add("Streams", false, maxListedStreams)
	} else {
		add("Other streams", false, maxOthers)
	}
	return blocks
}

func problemStreams(r *probe.CollectionReport) []string {
	var lines []string
	listed := 0
	for _, row := range r.Rows {
		if row.Verdict.Problem && listed < maxListedStreams {
			listed++
			name := fmt.Sprintf("#%d %s", row.Entry.ID, row.Entry.Name)
			lines = append(lines, layout.Hang("✗ ", theme.Plain, name, width)...)
			lines = append(lines, layout.Hang("  ", theme.Plain, row.Verdict.Text, width)...)
		}
	}
	if lines == nil {
		return nil
	}
	lines = append(lines, andMore(r.Problems-listed)...)
	if slices.ContainsFunc(r.Rows, func(row probe.Row) bool { return row.Entry.Stream != nil }) {
		return section("Problems", "", lines) // Live streams have no file to replay by these numbers.
	}
	return section("Problems", "replay --stream N opens #N", lines)
}
