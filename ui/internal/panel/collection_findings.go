package panel

import (
	"fmt"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// MarkCollectionFinding is a finding in one line.
func MarkCollectionFinding(f probe.CollectionFinding) string {
	return theme.Warn.Paint("! " + theme.Safe(f.Summary))
}

// CollectionFindings gives the findings with their evidence and advice, at most so many with each id.
func CollectionFindings(r *probe.CollectionReport, mostOfEach, width int) (lines []string) {
	counts := map[string]int{}
	for i, f := range r.Findings {
		if counts[f.ID]++; counts[f.ID] <= mostOfEach {
			lines = append(lines, warning(theme.Warn, f.ID+"  "+format.StreamNames(f), width)...)
			lines = append(lines, layout.Hang("  ", theme.Plain, f.Evidence, width)...)
			lines = append(lines, layout.Hang(theme.Faint.Paint("  → "), theme.Plain, f.Advice, width)...)
			lines = append(lines, "")
		}
		isLastOfItsID := i+1 == len(r.Findings) || r.Findings[i+1].ID != f.ID
		if more := counts[f.ID] - mostOfEach; isLastOfItsID && more > 0 {
			rest := fmt.Sprintf("… and %d more of %s; --json has all.", more, f.ID)
			lines = append(lines, theme.Faint.Paint(rest), "")
		}
	}
	return lines
}

// UnreadableFiles names the first of the files that a collection leaves out, each with the reason.
func UnreadableFiles(r *probe.CollectionReport, most, width int) []string {
	if len(r.Unreadable) == 0 {
		return nil
	}
	lines := []string{heading("Unreadable", units.Count(len(r.Unreadable), "file"), width)}
	for _, file := range r.Unreadable[:min(len(r.Unreadable), most)] {
		lines = append(lines, layout.Hang(theme.Faint.Paint("· "), theme.Plain, file.Name+": "+file.Reason, width)...)
	}
	if more := len(r.Unreadable) - most; more > 0 {
		lines = append(lines, theme.Faint.Paint(fmt.Sprintf("… and %d more; --json has all.", more)))
	}
	return lines
}
