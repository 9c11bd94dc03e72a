package panel

import (
	"tokbeat/probe"
	"tokbeat/ui/internal/theme"
)

// Findings gives each finding its evidence and the next thing to try. selected may be -1.
func Findings(findings []probe.Finding, selected, width int) (lines []string) {
	for i, f := range findings {
		title := flagged(f, f.ID) + theme.Faint.Paint("  "+f.Severity)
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

// flagged puts the mark of a finding's severity before a text.
func flagged(f probe.Finding, text string) string {
	if f.IsProblem() {
		return theme.Bad.Paint("✗ " + text)
	}
	return theme.Warn.Paint("● " + text)
}

// Remarks are what the source recognised, skipped, or cannot tell.
func Remarks(r *probe.Report, width int) []string {
	lines := []string{Rule("About this source", "", width)}
	for _, remark := range r.Remarks {
		lines = append(lines, Hang(theme.Faint.Paint("· "), theme.Plain, remark, width)...)
	}
	return lines
}
