package panel

import (
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

var (
	reasoningBar = laneMark{'░', theme.Reasoning, "reasoning"}
	toolBar      = laneMark{'▒', theme.Decode, "tool call"}
	answerBar    = laneMark{'█', theme.Answer, "answer"}
	stallBar     = laneMark{'▁', theme.Bad, "stall"}
	betweenBar   = laneMark{'╌', theme.Faint, "between"}
	foldMark     = laneMark{'┊', theme.Faint, "time left out"}

	outputBars = map[string]laneMark{
		probe.KindReasoning: reasoningBar, probe.KindTool: toolBar, probe.KindAnswer: answerBar,
	}
)

// widestFold is in columns.
const widestFold = 2

// A waterfall draws a bar for each of some streams, on one axis that covers just them.
type waterfall struct {
	clock     scale.FoldedAxis // it has no parts if no stream can be drawn
	isAligned bool             // each bar starts at 0
	now       time.Time
	width     int
}

func newWaterfall(rows []probe.Row, isAligned bool, now time.Time, width int) waterfall {
	w := waterfall{isAligned: isAligned, now: now, width: width}
	var periods []scale.Period
	for _, row := range rows {
		if p, isDrawn := w.periodOf(row); isDrawn {
			periods = append(periods, p)
		}
	}
	if len(periods) > 0 && width > 0 {
		w.clock = scale.NewFoldedAxis(periods, float64(width), widestFold)
	}
	return w
}

func (w waterfall) periodOf(row probe.Row) (_ scale.Period, isDrawn bool) {
	length := units.Ms(endOf(row, w.now))
	if w.isAligned {
		return scale.Period{To: length}, row.Timed
	}
	return scale.Period{From: row.Start.Value, To: row.Start.Value + length}, row.IsPlaced()
}

func (w waterfall) column(ms float64) int { return min(int(w.clock.Position(ms)), w.width-1) }

// lastColumn is that of the last instant before a moment, so that a bar does not spill into the next one's column.
func (w waterfall) lastColumn(ms float64) int {
	const roundingError = 1e-9
	return min(int(w.clock.Position(ms)-roundingError), w.width-1)
}

func (w waterfall) axis() string {
	const leastColumnsApart = 6
	line := newStrip(w.width)
	if w.clock.Parts != nil {
		for _, tick := range w.clock.Ticks(leastColumnsApart) {
			line.tick(w.column(tick.At), format.TickLabel(tick.At, tick.IsRound))
		}
	}
	return line.String()
}

func (w waterfall) bar(row probe.Row) string {
	p, isDrawn := w.periodOf(row)
	switch {
	case w.width == 0:
		return ""
	case !row.Timed:
		return theme.Faint.Paint("no times")
	case !isDrawn:
		return theme.Faint.Paint("no start time")
	}
	line, first := newStrip(w.width), w.column(p.From)
	last := max(first, w.lastColumn(p.To))
	if !w.isAligned {
		w.drawTimeBefore(line, row, first)
	}
	fill := func(mark laneMark, from, to int) {
		for column := from; column <= to; column++ {
			line.set(column, mark.glyph, mark.ink)
		}
	}
	// nearest is the column of which a moment is nearest to the start, so that a column shows what fills most of it.
	nearest := func(ms float64) int { return min(int(w.clock.Position(p.From+ms)+0.5), last) }
	fill(waitingMark, first, last)
	for _, stretch := range row.Stretches {
		fill(outputBars[stretch.Kind], nearest(units.Ms(stretch.Start)), last)
	}
	for _, stall := range row.Stalls { // However short it is, a stall gets a column.
		from := nearest(stall.At - stall.Length)
		fill(stallBar, from, max(from, nearest(stall.At)-1))
	}
	if kind := row.Ending.Kind; kind == probe.Failed || kind == probe.Truncated || kind == probe.TimedOut {
		fill(faultMark, last, last)
	}
	return line.String()
}

// drawTimeBefore draws the folds, and the time in which no request was open before a row's, with its length if it fits.
// It leaves that time out if it began at a moment that the axis lacks, since it would be taken for the whole fold.
func (w waterfall) drawTimeBefore(line strip, row probe.Row, barStart int) {
	idleSince := row.Start.Value - row.IdleBefore
	from, isShown := w.lastColumn(idleSince)+1, row.IdleBefore > 0 && w.clock.Has(idleSince)
	for column := from; column < barStart && isShown; column++ {
		line.set(column, betweenBar.glyph, betweenBar.ink)
	}
	isFolded := false
	for _, part := range w.clock.Parts[1:] {
		isOwn := part.From == row.Start.Value
		// Many folds would hide the picture, so each is then shown only before its own bar.
		if isFolded = isFolded || isOwn; isOwn || w.clock.FoldWidth == widestFold {
			line.set(int(part.Position)-1, foldMark.glyph, foldMark.ink)
		}
	}
	label := units.LongTime(row.IdleBefore)
	switch size := layout.Width(label); {
	case !isShown:
	case !isFolded && barStart-from >= size+2:
		line.write((from+barStart-size)/2, label, theme.Faint)
	case isFolded || barStart-from >= 2:
		line.write(min(from, barStart-1)-size-1, label, theme.Faint)
	}
}

// legend has an entry for each mark that the rows' bars have.
func (w waterfall) legend(rows []probe.Row) (entries []string) {
	var drawn strings.Builder
	for _, row := range rows {
		drawn.WriteString(w.bar(row))
	}
	marks := []laneMark{waitingMark, reasoningBar, toolBar, answerBar, stallBar, foldMark, betweenBar, faultMark}
	for _, mark := range marks {
		if strings.ContainsRune(drawn.String(), mark.glyph) {
			entries = append(entries, legendEntry(mark.glyph, mark.ink, theme.Faint.Paint(mark.meaning)))
		}
	}
	if w.isAligned && len(entries) > 0 && len(rows) > 1 {
		entries = slices.Insert(entries, 0, theme.Faint.Paint("each from its own start"))
	}
	return entries
}
