package panel

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// window returns the first of height rows to show out of count, so that focus is among them.
func window(count, focus, height int) int { return max(0, min(focus-height/2, count-height)) }

// chunkList lists the events around the selected one, or the latest.
func chunkList(s Scene, width, height int) []string {
	shown, digits := s.Shown(), max(3, len(strconv.Itoa(s.Len())))
	row := func(pointer, seq, at, gap, rest string) string {
		return pointer + layout.AlignRight(seq, digits) + layout.AlignRight(at, 9) + layout.AlignRight(gap, 9) + "  " + rest
	}
	heading := func(legend string) string { return theme.Faint.Paint(row(" ", "#", "at", "gap", legend)) }
	lines := []string{layout.Rule("Chunks", theme.Faint.Paint(units.Count(shown, "event")), width), heading("")}
	rows := height - len(lines)
	for i := window(shown, s.Focus(), rows); i < shown && len(lines) < height; i++ {
		event := s.Report.Event(i)
		pointer, at, gap := layout.Pointer(i == s.Focus() && s.Selected >= 0), s.moment(event.At), theme.Faint.Paint(format.Dash)
		if event.HasGap {
			gap = [...]theme.Ink{theme.Plain, theme.Warn, theme.Bad}[s.Report.GapSize(units.Ms(event.Gap))].Paint(units.Duration(event.Gap))
		}
		text := describe(event, width)
		if event.IsSameRead && s.Report.Timed() { // in front, where a long text cannot push it out
			lines[1], text = heading("↳ same read"), theme.Faint.Paint("↳ ")+text
		}
		lines = append(lines, row(pointer, theme.Faint.Paint(strconv.Itoa(event.Seq)), at, gap, text))
	}
	return lines
}

// moment keeps milliseconds, so that neighbouring events differ.
func (s Scene) moment(at time.Duration) string {
	switch {
	case !s.Report.Timed():
		return format.Dash
	case at < time.Second:
		return units.Duration(at)
	case at < 100*time.Second:
		return fmt.Sprintf("%.3f s", at.Seconds())
	}
	return fmt.Sprintf("%.1f s", at.Seconds())
}

// clip bounds the work on a text of which at most this many cells will show.
func clip(text string, cells int) string {
	const mostBytesACell = 8
	return format.Shorten(text, max(cells, 0)*mostBytesACell)
}

func describe(e probe.Event, width int) string {
	text := theme.Safe(strings.ReplaceAll(clip(e.Text, width), "\t", "⇥"))
	var line string
	switch {
	case e.IsEmptyReasoning:
		line = theme.Reasoning.Paint("○ empty reasoning")
	case e.Kind == probe.KindError || e.Kind == probe.KindMalformed:
		line = theme.Bad.Paint("✗ " + e.Kind + " " + text)
	case !e.IsOutput():
		line = theme.Faint.Paint(strings.TrimSpace(e.Kind + " " + text))
	case e.Kind == probe.KindReasoning:
		line = theme.Reasoning.Paint(`think "` + text + `"`)
	case e.Kind == probe.KindTool:
		line = theme.Faint.Paint("tool ") + text
	default:
		line = `"` + text + `"`
	}
	if e.IsMultiToken() {
		line = theme.Multi.Paint(fmt.Sprintf("×%s%d ", format.EstimateMark(e.Estimated), e.Tokens)) + line
	}
	return line
}
