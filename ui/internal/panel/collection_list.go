package panel

import (
	"slices"
	"time"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A StreamList is a collection's streams in the order in which they are shown. Making one looks at every row, so that
// drawing it need look only at those in view.
type StreamList struct {
	*probe.CollectionReport
	Sorted []probe.Row
	Order  Order

	widths                                [columnCount]int // 0 for a column in which no row has a value
	byNeed                                []Column         // those with a value, the one that is most needed first
	anyTimed, anyPlaced, allNeedAttention bool
}

// NewStreamList sorts a report's rows.
func NewStreamList(r *probe.CollectionReport, order Order) *StreamList {
	l := &StreamList{CollectionReport: r, Sorted: slices.Clone(r.Rows), Order: order}
	order.sort(l.Sorted)
	l.anyTimed = slices.ContainsFunc(r.Rows, func(row probe.Row) bool { return row.Timed })
	l.anyPlaced = slices.ContainsFunc(r.Rows, func(row probe.Row) bool { return row.IsPlaced() })
	l.allNeedAttention = !slices.ContainsFunc(r.Rows, func(row probe.Row) bool { return !row.NeedsAttention() })
	for column, spec := range columns {
		l.widths[column] = spec.widthFor(r.Rows)
	}

	// A list with problems is for finding them again, and one without is for seeing where the time went.
	needed := []Column{ttftColumn, inputColumn, cachedColumn, decodeColumn, endingColumn, nameColumn, verdictColumn}
	if r.Problems > 0 {
		needed = []Column{verdictColumn, nameColumn, ttftColumn, decodeColumn, endingColumn, inputColumn, cachedColumn}
	}
	needed = append(needed, outputColumn, endToEndColumn, durationColumn, startColumn, modelColumn)
	needed = append(needed, gapColumn, idleColumn)
	var spare []Column
	for _, column := range needed {
		switch {
		case l.widths[column] == 0:
		case saysNothing(column, r.Rows):
			spare = append(spare, column)
		default:
			l.byNeed = append(l.byNeed, column)
		}
	}
	l.byNeed = append(l.byNeed, slices.DeleteFunc(spare, func(c Column) bool { return c == nameColumn })...)
	return l
}

// widthFor is that of the widest cell, or 0 if there is no value. It writes only the largest figure.
func (c columnSpec) widthFor(rows []probe.Row) (width int) {
	var largest probe.Figure
	for _, row := range rows {
		if c.text != nil {
			width = max(width, layout.Width(c.text(row)))
		} else if f := c.figure(row); f.Known {
			largest.Value, largest.Known = max(largest.Value, f.Value), true
			largest.Estimated = largest.Estimated || f.Estimated
		}
	}
	if largest.Known {
		width = max(c.width+len(format.EstimateMark(largest.Estimated)), layout.Width(c.write(largest)))
	}
	if width == 0 {
		return 0
	}
	return max(width, len(c.heading))
}

// NextOrder sorts by the column to the left or to the right, passing over those that have no values.
func (l *StreamList) NextOrder(from Order, by int) Order {
	for step := range columnCount - 1 {
		column := (from.column() + Column(by)*(step+1) + columnCount) % columnCount
		if l.widths[column] > 0 || column == startColumn {
			return from.By(column)
		}
	}
	return from
}

// A placedColumn is a column at one width of the screen.
type placedColumn struct {
	Column
	x, width int
}

func hasColumn(placed []placedColumn, column Column) bool {
	return slices.ContainsFunc(placed, func(p placedColumn) bool { return p.Column == column })
}

// GutterWidth has the pointer, the letter of a pick, the verdict's glyph and a space.
const GutterWidth = 4

// arrange gives the columns that fit beside a waterfall, and the waterfall's width, which is 0 if there is no room.
func (l *StreamList) arrange(width int) (placed []placedColumn, waterfallWidth int) {
	const leastWidthForWaterfall = 64
	if width >= leastWidthForWaterfall && l.anyTimed {
		if waterfallWidth = width * 5 / 16; l.Problems > 0 { // The verdicts and the names then need the room more.
			waterfallWidth = width / 4
		}
	}
	room, wanted := width-GutterWidth-waterfallWidth, []Column{numberColumn}
	if l.Order != (Order{}) {
		wanted = append(wanted, l.Order.column())
	}
	for _, column := range append(wanted, l.byNeed...) {
		size := max(l.widths[column], len(columns[column].heading))
		if columns[column].text != nil && (column != nameColumn || size > l.longestWholeName(width)) {
			size = min(size, max(columns[column].width, width/6))
		}
		if !hasColumn(placed, column) && size+layout.ColumnGap <= room {
			placed, room = append(placed, placedColumn{Column: column, width: size}), room-size-layout.ColumnGap
		}
	}
	slices.SortFunc(placed, func(a, b placedColumn) int { return int(a.Column - b.Column) })
	x := GutterWidth
	for i := range placed {
		placed[i].x, x = x, x+placed[i].width+layout.ColumnGap
	}
	if waterfallWidth > 0 {
		waterfallWidth += room
	}
	return placed, waterfallWidth
}

// longestWholeName is larger in a list of problems, whose files the user will want to find.
func (l *StreamList) longestWholeName(width int) int {
	if l.allNeedAttention {
		return width * 2 / 5
	}
	return width / 4
}

// ColumnAt is the column whose heading is at a cell of the table. The waterfall counts as the start.
func (l *StreamList) ColumnAt(x, width int) Column {
	placed, _ := l.arrange(width)
	for _, p := range placed {
		if x <= p.x+p.width {
			return p.Column
		}
	}
	return startColumn
}

// A ListScene is what one frame shows of a list of streams.
type ListScene struct {
	*StreamList
	Top, Selected int   // indexes into Sorted; Selected is -1 for none
	Picked        []int // the IDs of the streams to compare
	Aligned       bool  // each bar starts at 0, and not at its stream's start
	Now           time.Time
}

// inView returns the rows from Top on that fit under a heading.
func (s ListScene) inView(height int) []probe.Row {
	first := min(s.Top, len(s.Sorted))
	return s.Sorted[first:min(len(s.Sorted), first+max(0, height-1))]
}

func (s ListScene) waterfallOf(rows []probe.Row, width int) waterfall {
	return newWaterfall(rows, s.Aligned || !s.anyPlaced, s.Now, width)
}

// table is the panel with a heading, and a row for each stream in view.
func (s ListScene) table(width, height int) []string {
	placed, waterfallWidth := s.arrange(width)
	rows := s.inView(height)
	bars := s.waterfallOf(rows, waterfallWidth)
	heading := layout.Repeat(" ", GutterWidth)
	for _, p := range placed {
		heading += s.heading(p)
	}
	lines := []string{heading + bars.axis()}
	for i, row := range rows {
		line := s.gutter(row, s.Top+i == s.Selected)
		for _, p := range placed {
			line += p.cell(row, s.Top+i == s.Selected) + layout.Repeat(" ", layout.ColumnGap)
		}
		lines = append(lines, line+bars.bar(row))
	}
	return layout.CutLines(lines, width)
}

// heading has the gap after the column in it, where the arrow of a sorted one goes.
func (s ListScene) heading(p placedColumn) string {
	ink, arrow := theme.Faint, " "
	if p.Column == s.Order.column() && s.Order != (Order{}) {
		if ink, arrow = theme.Brand, "↑"; s.Order.isDescending() {
			arrow = "↓"
		}
	}
	if spec := columns[p.Column]; spec.text == nil {
		return ink.Paint(layout.AlignRight(spec.heading, p.width)+arrow) + " "
	}
	return layout.Fit(ink.Paint(columns[p.Column].heading+arrow), p.width+layout.ColumnGap)
}

func (s ListScene) gutter(row probe.Row, isSelected bool) string {
	pick, state := " ", stateOf(row)
	if side := slices.Index(s.Picked, row.Entry.ID); side >= 0 {
		pick = sides[side].ink.Paint(string(sides[side].letter))
	}
	return layout.Pointer(isSelected) + pick + state.ink.Paint(state.glyph) + " "
}

func (p placedColumn) cell(row probe.Row, isSelected bool) string {
	spec, ink := columns[p.Column], theme.Plain
	switch {
	case p.Column == verdictColumn:
		ink = stateOf(row).ink
	case !spec.hasValue(row):
		ink = theme.Faint
	case p.Column == cachedColumn && row.Continues != nil:
		ink = theme.Warn
	case isSelected:
		ink = theme.Strong
	}
	if spec.text == nil {
		text := spec.write(spec.figure(row))
		if p.Column == startColumn {
			text = format.ShortStartOf(row)
		}
		return layout.Fit(layout.AlignRight(ink.Paint(text), p.width), p.width)
	}
	text := theme.Safe(spec.text(row))
	if p.Column == nameColumn { // The names in a folder tend to begin alike.
		text = layout.CutStart(text, p.width)
	}
	return layout.Fit(ink.Paint(text), p.width)
}

// CollectionText is the Text of a report's rows in the order of their starts.
func CollectionText(r *probe.CollectionReport, width int) []string {
	return NewStreamList(r, Order{}).Text(width)
}

// Text is the table with every row, and the legend of its waterfall.
func (l *StreamList) Text(width int) []string {
	s := ListScene{StreamList: l, Selected: -1}
	height := len(s.Sorted) + 1
	return append(s.table(width, height), s.legend("", width, height))
}

// legend is a rule with the marks that the waterfall of a table of this height has.
func (s ListScene) legend(title string, width, tableHeight int) string {
	_, waterfallWidth := s.arrange(width)
	rows := s.inView(tableHeight)
	return ruleWithLegend(title, s.waterfallOf(rows, waterfallWidth).legend(rows), width)
}
