package panel

import (
	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A FindingRow is a line of the findings that can be selected: a finding's title, or one of its pauses.
type FindingRow struct {
	Finding *probe.Finding
	Pause   *probe.Pause // nil for the title
}

// FindingRows lists them from the top down.
func FindingRows(findings []probe.Finding) (rows []FindingRow) {
	for i := range findings {
		f := &findings[i]
		rows = append(rows, FindingRow{Finding: f})
		for n := range f.Pauses {
			rows = append(rows, FindingRow{f, &f.Pauses[n]})
		}
	}
	return rows
}

// Findings gives each finding its evidence, the next thing to try, and its pauses.
func Findings(findings []probe.Finding, width int) (lines []string) {
	for _, row := range FindingRows(findings) {
		lines = append(lines, row.lines(false, width)...)
	}
	return lines
}

// lines ends in a blank one if the row is its finding's last.
func (row FindingRow) lines(selected bool, width int) (lines []string) {
	f, hint := row.Finding, ""
	if selected && (row.Pause != nil || f.Event > 0 || len(f.Moments) > 0) {
		hint = theme.Strong.Paint("  ◂ enter shows it")
	} else if selected {
		hint = theme.Strong.Paint("  ◂")
	}
	if row.Pause == nil {
		lines = append(lines, flagged(*f, f.ID)+theme.Faint.Paint("  "+f.Severity)+hint)
		lines = append(lines, layout.Hang("  ", theme.Plain, f.Evidence, width)...)
		lines = append(lines, layout.Hang(theme.Faint.Paint("  → "), theme.Plain, f.Advice, width)...)
	} else {
		lines = append(lines, "  "+layout.Pointer(selected)+" "+format.Pause(*row.Pause)+hint)
	}
	if len(f.Pauses) == 0 || row.Pause == &f.Pauses[len(f.Pauses)-1] {
		lines = append(lines, "")
	}
	return lines
}

// scrolledFindings fills a height with rows, so that the selected one is in it. Only those that show are drawn.
// after follows the last row.
func scrolledFindings(rows []FindingRow, selected int, after []string, width, height int) []string {
	lines := rows[selected].lines(true, width)
	if selected == len(rows)-1 {
		lines, after = append(lines, after...), nil
	}
	for i := selected - 1; i >= 0 && len(lines) < height; i-- {
		above := rows[i].lines(false, width)
		lines = append(above[max(0, len(above)+len(lines)-height):], lines...)
	}
	for i := selected + 1; i < len(rows) && len(lines) < height; i++ {
		lines = append(lines, rows[i].lines(false, width)...)
	}
	return append(lines, after...)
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
	lines := []string{layout.Rule("About this source", "", width)}
	for _, remark := range r.Remarks {
		lines = append(lines, layout.Hang(theme.Faint.Paint("· "), theme.Plain, remark, width)...)
	}
	return lines
}
