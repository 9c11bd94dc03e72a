package panel

import (
	"fmt"
	"slices"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// TablePanel names the panel of ListView whose first line is the heading, and whose others are the streams.
const TablePanel = "table"

// RowsInView is how many streams a ListView of a height shows.
func (l *StreamList) RowsInView(height int) int {
	const heightForDetails, heightForPercentiles, leastBelow, tallBelow = 7, 30, 3, 4 + percentilesHeight
	switch {
	case height >= heightForPercentiles:
		height -= tallBelow
	case height >= heightForDetails:
		height -= leastBelow
	}
	return max(1, min(len(l.Sorted), height-1))
}

// ListView has the table of streams with its waterfall, then the selected stream, and the totals at the bottom.
func ListView(s ListScene, width, height int) *layout.Frame {
	const leastForDetails, wantedForDetails = 4, 7
	frame, tableHeight := layout.NewFrame(width, height), 1+s.RowsInView(height)
	frame.Margin = 1
	frame.AddUpTo(tableHeight, TablePanel, s.table)
	totalsHeight := 1
	if room := frame.FreeRows(); room >= histogramsHeight+wantedForDetails {
		totalsHeight = min(room-wantedForDetails, 2*histogramsHeight)
	} else if room >= percentilesHeight+leastForDetails {
		totalsHeight = percentilesHeight
	}
	frame.AddUpTo(frame.FreeRows()-totalsHeight, "selected", func(width, height int) []string {
		return layout.Fill(layout.Abridge(s.details(width, height, tableHeight), width, height), height)
	})
	frame.Add("totals", s.totals)
	return frame
}

// details describe the selected stream, under the waterfall's legend.
func (s ListScene) details(width, height, tableHeight int) []string {
	const rowsForEvidence = 4
	row := s.Sorted[s.Selected]
	lines := []string{s.legend(fmt.Sprintf("#%d", row.Entry.ID), width, tableHeight)}
	name := theme.Safe(row.Entry.Name)
	if height < rowsForEvidence {
		verdict := markVerdict(row.Verdict)
		if len(row.Findings) > 0 && !row.Verdict.Problem {
			verdict = MarkCollectionFinding(*row.Findings[0])
		}
		if placed, _ := s.arrange(width); slices.Contains(s.byNeed, nameColumn) && !hasColumn(placed, nameColumn) {
			verdict = layout.CutStart(name, width/3) + "  " + verdict
		}
		return append(lines, verdict)
	}
	lines = append(lines, format.List(layout.CutStart(name, width), theme.Safe(row.Model), format.StartOf(row)))
	lines = append(lines, markVerdict(row.Verdict))
	for _, finding := range row.Findings {
		lines = append(lines, warning(theme.Plain, finding.Evidence, width)...)
	}
	if figures := s.figuresOutOfView(row, width); figures != "" && len(lines) < height {
		lines = slices.Insert(lines, 2, figures)
	}
	return lines
}

// figuresOutOfView has as many as fit of a row's figures whose columns the table has no room for.
func (s ListScene) figuresOutOfView(row probe.Row, width int) (line string) {
	placed, _ := s.arrange(width)
	for _, column := range s.byNeed {
		spec := columns[column]
		if !hasColumn(placed, column) && spec.figure != nil && column != startColumn && spec.hasValue(row) {
			line = appendIfFits(line, labelled(spec.heading+" ", spec.write(spec.figure(row)))+"  ", width)
		}
	}
	return line
}
