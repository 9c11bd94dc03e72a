package panel

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// boundaries stand before a chunk, by the level of the gap before it.
var boundaries = [...]string{"╷", "│", "┃"}

// replyText is the text with its chunk boundaries, around the selected chunk or the latest.
func replyText(s Scene, width, height int) []string {
	legend := theme.Faint.Paint("╷") + " chunk  " + theme.Warn.Paint("│ slow") + "  " + theme.Bad.Paint("┃ long gap")
	heading := []string{layout.Rule("Reply", legend, width)}
	rows, shown, focus := height-1, s.Shown(), s.Focus()
	if rows < 1 || width < 8 || focus < 0 {
		return heading
	}
	page, focusRow := typesetter{width: width}, 0
	for i := s.pageStart(focus, width*rows); i < shown && (i <= focus || len(page.lines) < focusRow+rows); i++ {
		if event := s.Report.Event(i); event.IsOutput() {
			page.chunk(event, s.Report.GapSize(units.Ms(event.Gap)), i == focus && s.Selected >= 0, width*rows)
		}
		if i == focus {
			focusRow = len(page.lines)
		}
	}
	page.breakLine()
	return append(heading, layout.Fill(page.lines[window(len(page.lines), focusRow, rows):], rows)...)
}

// pageStart goes back far enough to fill the page, and then to a round index so that the wrapping holds still.
func (s Scene) pageStart(focus, cells int) int {
	start := focus
	for used := 0; start > 0 && used < cells; start-- {
		used += len(s.Report.Event(start).Text)/2 + 1
	}
	const round = 32
	return start - start%round
}

// A typesetter breaks chunks into lines.
type typesetter struct {
	width int
	lines []string
	line  strings.Builder
	used  int
	kind  string
}

func (t *typesetter) breakLine() {
	t.lines = append(t.lines, t.line.String())
	t.line.Reset()
	t.used = 0
}

// chunk starts a labelled paragraph wherever the channel changes.
func (t *typesetter) chunk(e probe.Event, level probe.GapSize, selected bool, mostCells int) {
	if e.Kind != t.kind && (t.kind != "" || e.Kind != probe.KindAnswer) {
		if t.used > 0 {
			t.breakLine()
		}
		t.lines = append(t.lines, theme.Faint.Paint("── "+e.Kind))
	}
	t.kind = e.Kind
	ink, edge := [...]theme.Ink{theme.Plain, theme.Warn, theme.Bad}[level], [...]theme.Ink{theme.Faint, theme.Warn, theme.Bad}[level].Paint(boundaries[level])
	if level == 0 && e.Kind == probe.KindReasoning {
		ink = theme.Reasoning
	}
	if selected {
		ink, edge = theme.Selected, theme.Strong.Paint("▸")
	}
	for n, paragraph := range strings.Split(theme.SafeLines(clip(e.Text, mostCells/4)), "\n") {
		if n > 0 {
			t.breakLine()
		}
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			if edge != "" && t.used+1+min(layout.Width(paragraph), t.width/4) > t.width {
				t.breakLine()
			}
			if edge != "" {
				t.line.WriteString(edge)
				t.used, edge = t.used+1, ""
			}
			t.word(word, ink)
		}
	}
}

func (t *typesetter) word(word string, ink theme.Ink) {
	if size := layout.Width(word); t.used+size > t.width && size < t.width/2 {
		t.breakLine()
	}
	for word != "" {
		part := ansi.Truncate(word, t.width-t.used, "")
		t.line.WriteString(ink.Paint(part))
		if t.used, word = t.used+layout.Width(part), word[len(part):]; part == "" && t.used == 0 {
			return // wider than a whole line
		} else if word != "" {
			t.breakLine()
		}
	}
}
