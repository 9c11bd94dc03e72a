package probe

import (
	"fmt"
	"slices"
	"time"

	"tokbeat/probe/internal/diagnose"
)

// The findings that only several streams can show.
const (
	PrefixChanged = "prefix-changed"
	SharedStall   = "shared-stall"
	TTFTOutlier   = "ttft-outlier"
)

// CollectionFindingIDs lists every finding that a collection's report can have, in the order of a report.
func CollectionFindingIDs() []string { return []string{SharedStall, PrefixChanged, TTFTOutlier} }

// A CollectionFinding is something that only several streams can show. Its sentences call a stream by its ID: "#4".
type CollectionFinding struct {
	ID       string   `json:"id"`
	Streams  []string `json:"streams"` // the names of those that it is about, in the order of their starts
	Summary  string   `json:"summary"`
	Evidence string   `json:"evidence"`
	Advice   string   `json:"advice"`

	rows []int // the same streams, as indexes into the report's rows; Streams is filled in from these
}

// findAcrossStreams takes rows in the order of their starts, and notes in each the findings that name it.
// It never returns nil, so that the JSON has a list.
func findAcrossStreams(rows []Row) []CollectionFinding {
	changes := findPrefixChanges(rows) // These come first, since a lost cache explains a long wait.
	findings := append([]CollectionFinding{}, slices.Concat(findSharedStalls(rows), changes, findTTFTOutliers(rows))...)
	for i := range findings {
		finding := &findings[i]
		slices.Sort(finding.rows)
		for _, row := range finding.rows {
			finding.Streams = append(finding.Streams, rows[row].Entry.Name)
			rows[row].Findings = append(rows[row].Findings, finding)
		}
	}
	return findings
}

// withoutCopies lists the rows' indexes, less those of a stream that is there twice, as an original and its redacted
// copy are.
func withoutCopies(rows []Row) (indexes []int) {
	type identity struct {
		start      float64
		duration   time.Duration
		responseID string
	}
	isListed := map[identity]bool{}
	for i, row := range rows {
		if id := (identity{row.Start.Value, row.Duration, row.responseID}); id.responseID == "" || !isListed[id] {
			isListed[id], indexes = true, append(indexes, i)
		}
	}
	return indexes
}

// listStreams calls some rows by their IDs: "#4", "#4 and #5", or "#1, #2, #3, #4 and 8 more".
func listStreams(rows []Row, indexes []int) string {
	const maxListed = 5
	var names []string
	for _, index := range indexes[:min(len(indexes), maxListed)] {
		names = append(names, fmt.Sprintf("#%d", rows[index].Entry.ID))
	}
	if last := len(names) - 1; len(indexes) > maxListed {
		names[last] = fmt.Sprintf("%d more", len(indexes)-last)
	}
	return diagnose.JoinWithAnd(names)
}
