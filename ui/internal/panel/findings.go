package panel

import (
	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A FindingRow is a part of the list of findings that can be selected: a finding's text, one of its pauses, or one of
// the user's marks.
type FindingRow struct {
	Finding *probe.Finding // nil for a mark
	Pause   *probe.Pause   // nil for the finding's text
	Mark    *probe.Mark
	report  *probe.Report
}

// FindingRows lists the rows from the top down.
func (s Scene) FindingRows() []FindingRow {
	rows := findingRows(s.Judged())
	for i := range s.Marks {
		rows = append(rows, FindingRow{Mark: &s.Marks[i], report: s.Report})
	}
	return rows
}

func findingRows(r *probe.Report) (rows []FindingRow) {
	for i := range r.Findings {
		finding := &r.Findings[i]
		rows = append(rows, FindingRow{Finding: finding, report: r})
		for j := range finding.Pauses {
			rows = append(rows, FindingRow{Finding: finding, Pause: &finding.Pauses[j], report: r})
		}
	}
	return rows
}

// Findings gives each finding with its evidence, the next thing to try, and its pauses.
func Findings(r *probe.Report, width int) (lines []string) {
	for _, row := range findingRows(r) {
		lines = append(lines, row.lines(false, width)...)
	}
	return lines
}

// lines draws the row. The last row of a finding ends in a blank line.
func (row FindingRow) lines(selected bool, width int) (lines []string) {
	finding, hint := row.Finding, ""
	if selected {
		hint = theme.Strong.Paint(row.hint())
	}
	if row.Mark != nil {
		moment := theme.EndToEnd.Paint(string(MarkGlyph)+" mark") + "  " + format.Moment(row.report, row.Mark.At) + hint
		if row.Mark.Note == "" {
			return []string{moment}
		}
		return append([]string{moment}, layout.Hang("  ", theme.Plain, limitForCells(row.Mark.Note, width), width)...)
	}
	if row.Pause == nil {
		lines = append(lines, markSeverity(*finding, finding.ID)+theme.Faint.Paint("  "+finding.Severity)+hint)
		lines = append(lines, layout.Hang("  ", theme.Plain, finding.Evidence, width)...)
		lines = append(lines, layout.Hang(theme.Faint.Paint("  → "), theme.Plain, finding.Advice, width)...)
	} else {
		lines = append(lines, "  "+layout.Pointer(selected)+" "+format.Pause(row.report, *row.Pause)+hint)
	}
	if pauses := finding.Pauses; len(pauses) == 0 || row.Pause == &pauses[len(pauses)-1] {
		lines = append(lines, "")
	}
	return lines
}

// hint marks the selected row, and offers the enter key if the row has a place in the stream.
func (row FindingRow) hint() string {
	if row.Mark != nil || row.Pause != nil || row.Finding.Event > 0 || len(row.Finding.Moments) > 0 {
		return "  ◂ enter"
	}
	return "  ◂"
}

// markSeverity puts the mark of a finding's severity before a text.
func markSeverity(finding probe.Finding, text string) string {
	if finding.IsProblem() {
		return theme.Bad.Paint("✗ " + text)
	}
	return theme.Warn.Paint("● " + text)
}

// Remarks lists what the source recognised, skipped, or cannot tell. It is empty if there are no remarks.
func Remarks(r *probe.Report, width int) []string {
	if len(r.Remarks) == 0 {
		return nil
	}
	lines := []string{heading("About this source", "", width)}
	for _, remark := range r.Remarks {
		lines = append(lines, layout.Hang(theme.Faint.Paint("· "), theme.Plain, remark, width)...)
	}
	return lines
}
