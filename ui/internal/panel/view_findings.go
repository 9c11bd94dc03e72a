package panel

import (
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// FindingsView has the timeline, and under it the findings with one of their FindingRows selected.
func FindingsView(s Scene, selected, width, height int) *layout.Frame {
	const heightForTimeline = 18
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	rows := FindingRows(s.SoFar)
	selected = min(selected, len(rows)-1)

	// The timeline is left out if the selected row would not fit under it. The row's own blank line need not show.
	selectedHeight := 0
	if len(rows) > 0 {
		selectedHeight = len(rows[selected].lines(true, frame.FreeWidth())) - 1
	}
	timelineHeight := TimelineFixedRows + height/8
	if height >= heightForTimeline && timelineHeight+1+selectedHeight <= height {
		frame.AddUpTo(timelineHeight, "timeline", s.Timeline)
		frame.Skip(1)
	}

	frame.Add("findings", func(width, height int) []string {
		remarks := Remarks(s.SoFar, width)
		if len(rows) == 0 {
			none := []string{"", s.verdictLine(width), theme.Faint.Paint("No findings."), ""}
			return layout.Abridge(append(none, remarks...), width, height)
		}
		return layout.Abridge(scrollFindings(rows, selected, remarks, width, height), width, height)
	})
	return frame
}

// scrollFindings draws the selected row, then as many of those above it as fit, and then those below. It draws few rows
// that will not show, since a long stream can have thousands of pauses. The remarks follow the last row.
func scrollFindings(rows []FindingRow, selected int, remarks []string, width, height int) []string {
	lines := rows[selected].lines(true, width)
	if selected == len(rows)-1 { // no key scrolls further, so the remarks take room from the rows above
		lines, remarks = append(lines, remarks...), nil
	}
	for i := selected - 1; i >= 0 && len(lines) < height; i-- {
		above := rows[i].lines(false, width)
		hidden := max(0, len(above)+len(lines)-height)
		lines = append(above[hidden:], lines...)
	}
	for i := selected + 1; i < len(rows) && len(lines) <= height; i++ {
		lines = append(lines, rows[i].lines(false, width)...)
	}
	return append(lines, remarks...)
}
