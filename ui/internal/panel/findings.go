package panel

import (
	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/theme"
)

// Findings gives each finding its evidence and the next thing to try. selected may be -1.
func Findings(findings []probe.Finding, selected, width int) (lines []string) {
	for i, f := range findings {
		title := theme.Warn.Paint("● " + f.ID)
		if f.IsProblem() {
			title = theme.Bad.Paint("✗ " + f.ID)
		}
		title += theme.Faint.Paint("  " + f.Severity)
		if len(f.Moments) > 0 && f.Moments[0] > 0 {
			title += theme.Faint.Paint(" at " + units.Time(f.Moments[0]))
		}
		if i == selected {
			title += theme.Strong.Paint("  ◂ enter shows it")
		}
		lines = append(lines, title)
		lines = append(lines, Hang("  ", theme.Plain, f.Evidence, width)...)
		lines = append(lines, Hang(theme.Faint.Paint("  → "), theme.Plain, f.Advice, width)...)
		lines = append(lines, "")
	}
	return lines
}

// Remarks are what the source recognised, skipped, or cannot tell.
func Remarks(r *probe.Report, width int) []string {
	return append([]string{Rule("About this source", "", width)}, Bullets(theme.Plain, r.Remarks, width)...)
}

// Bullets wraps a list.
func Bullets(ink theme.Ink, items []string, width int) (lines []string) {
	for _, item := range items {
		lines = append(lines, Hang(theme.Faint.Paint("· "), ink, item, width)...)
	}
	return lines
}
