package panel

import (
	"strings"
	"time"

	"tokbeat/probe/study"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A ComparisonScene is what one frame shows of two streams that play on one clock.
type ComparisonScene struct {
	*study.Comparison
	Titles [2]string // safe for a terminal
	Sides  [2]Scene  // each with its playhead on its own clock

	Now      time.Duration // the playhead, on the shared clock
	From, To time.Duration // the time that the timelines cover, on that clock
}

// End is the last moment on the shared clock. It is 0 if neither side has times.
func (c ComparisonScene) End() (end time.Duration) {
	for side, s := range c.Sides {
		if s.Report.Timed() {
			end = max(end, s.End()-c.Alignment.Zeros[side])
		}
	}
	return end
}

// ComparisonView plays two streams side by side. From the top down it has:
//
//	conclusion
//	a | b                             each reply, over its figures so far
//	timeline                          of each side, under its verdict
//	differences | notes | crossover   if it is large
func ComparisonView(c ComparisonScene, width, height int) *layout.Frame {
	const (
		rowsPerConclusionRow              = 8
		heightForSpacing                  = 32
		heightForDetails, widthForDetails = 42, 110
		detailRows                        = 11
	)
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	frame.AddUpTo(max(1, height/rowsPerConclusionRow), "conclusion", c.conclusion)
	spacing, below := 0, 0
	if height >= heightForSpacing {
		spacing = 1
	}
	if height >= heightForDetails && width >= widthForDetails {
		below = spacing + detailRows
	}
	rows := frame.FreeRows() - below - 2*spacing
	half := (width - layout.ColumnGap) / 2
	form := c.timelinesWithin(rows - min(rows/2, c.paneRowsWanted(half)))
	paneRows := rows - c.timelineRows(form)
	if paneRows < leastPaneRows { // The text is what there is to feel, so it is the timelines that go.
		paneRows = rows
	}
	frame.Skip(spacing)
	frame.Margin = 0
	if half >= minPaneWidth && paneRows >= leastPaneRows {
		frame.AddRow(paneRows,
			layout.Column{Name: "a", Width: half, Draw: c.pane(0)}, layout.Column{Name: "b", Draw: c.pane(1)})
	}
	frame.Skip(spacing)
	frame.Margin = 1
	if frame.FreeRows() >= c.timelineRows(form) {
		frame.Add(TimelinePanel, func(width, _ int) []string { return c.timelines(form, width) })
	}
	if below > 0 {
		frame.Skip(spacing)
		c.addDetails(frame)
	}
	return frame
}

// timelinesWithin is the tallest form of the timelines that keeps to some rows, or else the least.
func (c ComparisonScene) timelinesWithin(rows int) timelinesForm {
	forms := []timelinesForm{
		{gapRows: 6, axisEach: true, isSpaced: true}, {gapRows: 4, axisEach: true, isSpaced: true},
		{gapRows: 3, axisEach: true}, {gapRows: 2, axisEach: true}, {gapRows: 2}, {gapRows: 1},
	}
	for len(forms) > 1 && c.timelineRows(forms[0]) > rows {
		forms = forms[1:]
	}
	forms[0].headingOf = c.verdictHeading
	return forms[0]
}

func (c ComparisonScene) conclusion(width, height int) []string {
	return layout.Abridge(layout.Wrap(theme.Strong, strings.Join(c.Statements, " "), width), width, height)
}

// verdictHeading has a side's letter and its verdict, with its title between them if there is room for any verdict.
func (c ComparisonScene) verdictHeading(side, width int) string {
	const roomForVerdict = 90
	label := sides[side].paintedLetter()
	if widest := max(layout.Width(c.Titles[0]), layout.Width(c.Titles[1])); width-widest >= roomForVerdict {
		label += " " + theme.Strong.Paint(layout.Fit(c.Titles[side], widest)) + " "
	}
	return layout.Cut(label+" "+markVerdict(c.Sides[side].Report.Verdict()), width)
}

// addDetails fills the rows under the timelines with what the view of the figures has.
func (c ComparisonScene) addDetails(frame *layout.Frame) {
	const leastWidthBeside, widthForCrossover = 40, 170
	abridged := func(block func(width int) []string) layout.DrawFunc {
		return func(width, height int) []string { return layout.Abridge(block(width), width, height) }
	}
	width := frame.FreeWidth()
	table := differences(c.Comparison, layout.TableWithin(width-leastWidthBeside))
	tableWidth := 0
	for _, line := range table {
		tableWidth = max(tableWidth, layout.Width(line))
	}
	columns := []layout.Column{
		{Name: "differences", Width: tableWidth, Draw: abridged(func(width int) []string {
			return append([]string{heading("Whole streams", "", width)}, table...)
		})},
		{Name: "notes", Draw: abridged(c.notes)},
	}
	if width >= widthForCrossover && c.Crossover.Known {
		columns[1].Width = (width - tableWidth) / 2
		chart := abridged(func(width int) []string { return crossover(c.Comparison, width) })
		columns = append(columns, layout.Column{Name: "crossover", Draw: chart})
	}
	frame.AddRow(frame.FreeRows(), columns...)
}

// notes has the warnings, and then the findings of both sides.
func (c ComparisonScene) notes(width int) []string {
	lines := append([]string{heading("Warnings and findings", "", width)}, warnings(c.Comparison, width)...)
	for side, s := range c.Sides {
		lines = append(lines, findingLines(sides[side].paintedLetter()+" ", s.Report, width)...)
	}
	if len(lines) == 1 {
		lines = append(lines, theme.Faint.Paint("None."))
	}
	return lines
}
