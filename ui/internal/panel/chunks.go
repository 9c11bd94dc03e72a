package panel

import (
	"fmt"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// chunkList is the panel that lists the events around the selected one, or the latest.
// It is not a table, whose columns would change their widths with the rows in view and so jump as the stream plays.
func (s Scene) chunkList(width, height int) []string {
	const timeWidth = 9
	seqWidth := max(3, len(strconv.Itoa(s.Len())))
	row := func(selected bool, seq, at, gap, text string) string {
		times := layout.AlignRight(at, timeWidth) + layout.AlignRight(gap, timeWidth)
		return layout.Pointer(selected) + layout.AlignRight(seq, seqWidth) + times + "  " + text
	}

	shown, focus, maxRows := s.Shown(), s.Focus(), height-listHeadingRows
	var rows []string
	legend := ""
	for i := firstVisible(shown, focus, maxRows); i < shown && len(rows) < maxRows; i++ {
		event := s.Report.Event(i)
		text := describeEvent(event, width)
		if event.IsSameRead && s.Report.Timed() { // the mark is in front, where a long text cannot push it out
			legend, text = "↳ same read", theme.Faint.Paint("↳ ")+text
		}
		seq := theme.Faint.Paint(strconv.Itoa(event.Seq))
		rows = append(rows, row(i == focus && s.Selected >= 0, seq, s.timestamp(event.At), s.gapBefore(event), text))
	}
	top := []string{
		heading("Chunks", units.Count(shown, "event"), width),
		theme.Faint.Paint(appendIfFits(row(false, "#", "at", "gap", ""), legend, width)),
	}
	return layout.CutLines(append(top[:min(len(top), height)], rows...), width)
}

// listHeadingRows counts the rows above a list: its title, and the names of its columns.
const listHeadingRows = 2

func (s Scene) gapBefore(event probe.Event) string {
	if !event.HasGap {
		return theme.Faint.Paint(format.Dash)
	}
	return gapInk(s.Report.GapSize(units.Ms(event.Gap)), theme.Plain).Paint(units.Duration(event.Gap))
}

// describeEvent gives an event's kind and text in one line, of which at most width cells will show.
func describeEvent(event probe.Event, width int) string {
	text := theme.Safe(strings.ReplaceAll(limitForCells(event.Text, width), "\t", "⇥"))
	var line string
	switch {
	case event.IsEmptyReasoning:
		line = theme.Reasoning.Paint("○ empty reasoning")
	case event.Kind == probe.KindError || event.Kind == probe.KindMalformed:
		line = theme.Bad.Paint("✗ " + event.Kind + " " + text)
	case !event.IsOutput():
		line = theme.Faint.Paint(strings.TrimSpace(event.Kind + " " + text))
	case event.Kind == probe.KindReasoning:
		line = theme.Reasoning.Paint(`think "` + text + `"`)
	case event.Kind == probe.KindTool:
		line = theme.Faint.Paint("tool ") + text
	default:
		line = `"` + text + `"`
	}
	if event.IsMultiToken() {
		line = theme.Multi.Paint(fmt.Sprintf("×%s%d ", format.EstimateMark(event.Estimated), event.Tokens)) + line
	}
	return line
}
