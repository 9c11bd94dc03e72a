package panel

import (
	"slices"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// FindingsView has the timeline, and under it the findings and the marks with one of their FindingRows selected.
func FindingsView(s Scene, selected, width, height int) *layout.Frame {
	const heightForTimeline = 17
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	rows := s.FindingRows()
	selected = min(selected, len(rows)-1)

	// The timeline is left out if the selected row would not fit under it. The row's own blank line need not show.
	selectedHeight := 0
	if len(rows) > 0 {
		selectedHeight = len(rows[selected].lines(true, frame.FreeWidth())) - 1
	}
	timelineHeight := s.TimelineFixedRows() + height/8
	if height >= heightForTimeline && timelineHeight+1+selectedHeight <= height {
		frame.AddUpTo(timelineHeight, TimelinePanel, s.Timeline)
		frame.Skip(1)
	}

	frame.Add(FindingsPanel, func(width, height int) []string {
		lines, _ := s.scrollFindings(selected, width, height)
		return layout.Fill(layout.Abridge(lines, width, height), height)
	})
	return frame
}

// FindingsAsText is all that the Findings view lists, for the clipboard.
func (s Scene) FindingsAsText(width int) []string {
	lines := []string{markVerdict(s.Judged().Verdict()), ""}
	for _, row := range s.FindingRows() {
		lines = append(lines, row.lines(false, width)...)
	}
	return append(lines, s.afterFindings(width)...)
}

// FindingAt is the index of the row that the panel of findings shows in a line of the frame, or -1 if there is none.
func (s Scene) FindingAt(list layout.Panel, selected, y int) int {
	if _, rowOfLine := s.scrollFindings(selected, list.Width, list.Height); y-list.Y < len(rowOfLine) {
		return rowOfLine[y-list.Y]
	}
	return -1
}

// FindingsInView counts the rows that the panel of findings shows, in whole or in part.
func (s Scene) FindingsInView(list layout.Panel, selected int) int {
	_, rowOfLine := s.scrollFindings(selected, list.Width, list.Height)
	return len(slices.Compact(rowOfLine[:min(len(rowOfLine), list.Height)]))
}

// afterFindings has what it takes to find the request in a server's log, and the remarks on the source.
func (s Scene) afterFindings(width int) (lines []string) {
	const nameWidth = 13
	facts := format.IDFacts(s.Report)
	if start, isKnown := s.Report.WallClock(0); isKnown {
		facts.Add("started", start.Format("2006-01-02 15:04:05.000 MST"))
	}
	for _, fact := range facts {
		name := theme.Faint.Paint(layout.Fit(fact.Name, nameWidth))
		lines = append(lines, layout.Hang(name, theme.Plain, limitForCells(fact.Value, width), width)...)
	}
	if len(lines) > 0 {
		lines = slices.Concat([]string{heading("To find it in a log", "", width)}, lines, []string{""})
	}
	return append(lines, Remarks(s.Judged(), width)...)
}

// scrollFindings draws the selected row, then as many of those above it as fit, and then those below. It draws few rows
// that will not show, since a long stream can have thousands of pauses.
// rowOfLine says which row each line belongs to, up to the last line of the last row.
func (s Scene) scrollFindings(selected, width, height int) (lines []string, rowOfLine []int) {
	rows, after := s.FindingRows(), s.afterFindings(width)
	if len(rows) == 0 {
		return append([]string{theme.Faint.Paint("No findings."), ""}, after...), nil
	}
	if rows[len(rows)-1].Mark != nil {
		after = append([]string{""}, after...)
	}
	selected = min(selected, len(rows)-1)
	lines = rows[selected].lines(true, width)
	rowOfLine = slices.Repeat([]int{selected}, len(lines))
	if selected == len(rows)-1 { // no key scrolls further, so what follows takes room from the rows above
		lines, after = append(lines, after...), nil
	}
	for i := selected - 1; i >= 0 && len(lines) < height; i-- {
		above := rows[i].lines(false, width)
		above = above[max(0, len(above)+len(lines)-height):]
		lines, rowOfLine = append(above, lines...), append(slices.Repeat([]int{i}, len(above)), rowOfLine...)
	}
	for i := selected + 1; i < len(rows) && len(lines) <= height; i++ {
		below := rows[i].lines(false, width)
		lines, rowOfLine = append(lines, below...), append(rowOfLine, slices.Repeat([]int{i}, len(below))...)
	}
	return append(lines, after...), rowOfLine
}
