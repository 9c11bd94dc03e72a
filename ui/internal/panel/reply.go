package panel

import (
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// boundary is the mark before a chunk, which shows the size of the gap before it.
func boundary(gap probe.GapSize) string {
	glyphs := [...]string{probe.UsualGap: "╷", probe.SlowGap: "│", probe.LongGap: "┃"}
	return gapInk(gap, theme.Faint).Paint(glyphs[gap])
}

// reply is the panel of the text with its chunks' boundaries, around the selected chunk or the latest.
func (s Scene) reply(width, height int) []string {
	const minWidth = 8
	legend := boundary(probe.UsualGap) + " chunk  " + theme.Warn.Paint("│ slow") + "  " + theme.Bad.Paint("┃ long gap")
	title := []string{layout.Rule("Reply", legend, width)}
	rows, shown, focus := height-len(title), s.Shown(), s.Focus()
	if rows < 1 || width < minWidth || focus < 0 {
		return title
	}
	text := chunkWrapper{width: width, pageCells: width * rows}
	focusRow := 0
	for i := s.pageStart(focus, text.pageCells); i < shown; i++ {
		if i > focus && len(text.lines) >= focusRow+rows {
			break
		}
		if event := s.Report.Event(i); event.IsOutput() {
			text.addChunk(event, s.Report.GapSize(units.Ms(event.Gap)), i == focus && s.Selected >= 0)
		}
		if i == focus {
			focusRow = len(text.lines)
		}
	}
	text.endLine()
	first := firstVisible(len(text.lines), focusRow, rows)
	return append(title, layout.Fill(text.lines[first:], rows)...)
}

// pageStart is the index of an event that is far enough before the focus to fill a page of so many cells.
// It is a round number, so that the lines do not wrap anew with every chunk that arrives.
func (s Scene) pageStart(focus, cells int) int {
	const bytesPerCell, round = 2, 32 // guessing too many bytes for a cell only starts further back
	start := focus
	for used := 0; start > 0 && used < cells; start-- {
		used += len(s.Report.Event(start).Text)/bytesPerCell + 1
	}
	return start - start%round
}

// A chunkWrapper wraps chunks into lines. A general wrapper would not keep a boundary with its chunk, nor tell on which
// line a chunk has ended.
type chunkWrapper struct {
	width, pageCells int

	lines []string        // those that are complete
	line  strings.Builder // the one being filled
	used  int             // cells of that line
	kind  string          // of the latest chunk
}

func (w *chunkWrapper) endLine() {
	w.lines = append(w.lines, w.line.String())
	w.line.Reset()
	w.used = 0
}

func (w *chunkWrapper) addChunk(event probe.Event, gap probe.GapSize, selected bool) {
	w.labelKind(event.Kind)
	ink, mark := gapInk(gap, theme.Plain), boundary(gap)
	switch {
	case selected:
		ink, mark = theme.Selected, layout.Pointer(true)
	case gap == probe.UsualGap && event.Kind == probe.KindReasoning:
		ink = theme.Reasoning
	}
	// A chunk is wrapped at every frame, so a huge one shows only about its first two pages of plain text.
	text := theme.SafeLines(limitForCells(event.Text, w.pageCells/4))
	for i, paragraph := range strings.Split(text, "\n") {
		if i == 0 {
			w.addBoundary(mark, paragraph)
		} else {
			w.endLine()
		}
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			w.addWord(word, ink)
		}
	}
}

// labelKind starts a labelled paragraph wherever the kind of chunk changes. A reply that starts with its answer needs
// no label there.
func (w *chunkWrapper) labelKind(kind string) {
	if kind != w.kind && (w.kind != "" || kind != probe.KindAnswer) {
		if w.used > 0 {
			w.endLine()
		}
		w.lines = append(w.lines, theme.Faint.Paint(layout.Cut("── "+kind, w.width)))
	}
	w.kind = kind
}

// addBoundary keeps the mark on one line with its text, or with the start of a long one.
func (w *chunkWrapper) addBoundary(mark, text string) {
	if w.used+1+min(layout.Width(text), w.width/4) > w.width {
		w.endLine()
	}
	w.line.WriteString(mark)
	w.used++
}

// addWord moves a short word that does not fit to the next line, and breaks a long one, such as a run of CJK text.
func (w *chunkWrapper) addWord(word string, ink theme.Ink) {
	if size := layout.Width(word); w.used+size > w.width && size < w.width/2 {
		w.endLine()
	}
	for word != "" {
		part := layout.Truncate(word, w.width-w.used, "")
		if part == "" && w.used == 0 {
			return // one character is wider than a whole line
		}
		w.line.WriteString(ink.Paint(part))
		w.used += layout.Width(part)
		if word = word[len(part):]; word != "" {
			w.endLine()
		}
	}
}
