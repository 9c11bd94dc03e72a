package panel

import (
	"slices"
	"strings"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A strip is one row of a drawing, in which each cell can be set to a one-cell glyph and an ink, or be under a label.
//
// The canvas of ntcharts does the same, but it styles every cell by itself: a chart of 118×18 takes it 2.7 ms, which is
// nearly all the time that a frame has. A strip paints each run of cells with the same ink once.
type strip struct {
	glyphs []rune
	inks   []theme.Ink
	labels map[int]string // by their first column
}

// underLabel is the glyph of a cell that a label covers. A label is kept whole, since its characters may be wide.
const underLabel = 0

func newStrip(width int) strip {
	glyphs := []rune(layout.Repeat(" ", width))
	return strip{glyphs: glyphs, inks: make([]theme.Ink, len(glyphs)), labels: map[int]string{}}
}

func newStrips(width, count int) []strip {
	strips := make([]strip, count)
	for i := range strips {
		strips[i] = newStrip(width)
	}
	return strips
}

func (s strip) width() int { return len(s.glyphs) }

// set ignores a column that is outside the strip or under a label.
func (s strip) set(column int, glyph rune, ink theme.Ink) {
	if column >= 0 && column < s.width() && s.glyphs[column] != underLabel {
		s.glyphs[column], s.inks[column] = glyph, ink
	}
}

// label writes a text from a column, or from as near to it as the ends of the strip allow. It does so only if the text
// would neither cover nor touch another glyph, and reports whether it did.
func (s strip) label(column int, text string, ink theme.Ink) bool {
	size := layout.Width(text)
	start := max(0, min(column, s.width()-size))
	return s.isBlank(start-1, start+size+1) && s.write(start, text, ink)
}

// isBlank reports whether the cells from one column up to another are blank, as far as they are in the strip.
func (s strip) isBlank(from, to int) bool {
	to = min(max(to, 0), s.width())
	return !slices.ContainsFunc(s.glyphs[min(max(from, 0), to):to], func(glyph rune) bool { return glyph != ' ' })
}

// isBesideLabel reports whether a label ends just before a column, or starts just after it.
func (s strip) isBesideLabel(column int) bool {
	return slices.Contains(s.glyphs[max(0, column-1):min(column+2, s.width())], underLabel)
}

// write puts a text over any glyphs from a column on, and reports whether it did. It does not if the text would leave
// the strip or cover another.
func (s strip) write(column int, text string, ink theme.Ink) bool {
	end := column + layout.Width(text)
	if column < 0 || end == column || end > s.width() || slices.Contains(s.glyphs[column:end], underLabel) {
		return false
	}
	for cell := column; cell < end; cell++ {
		s.set(cell, underLabel, ink)
	}
	s.labels[column] = text
	return true
}

// writeBeside puts a text in the blank cells to the right of some columns, or else to their left.
func (s strip) writeBeside(first, last int, text string, ink theme.Ink) bool {
	size := layout.Width(text)
	return s.isBlank(last+1, last+size+3) && s.write(last+2, text, ink) ||
		s.isBlank(first-size-2, first) && s.write(first-size-1, text, ink)
}

// tick marks a column of an axis. Its text goes to the right of the mark, or to the left at the end of the strip.
func (s strip) tick(column int, text string) {
	if size := layout.Width(text); column+size < s.width() {
		s.label(column, "╵"+text, theme.Faint)
	} else {
		s.label(column-size, text+"╵", theme.Faint)
	}
}

func (s strip) String() string {
	var line strings.Builder
	for from, to := 0, 1; from < s.width(); to++ {
		if to == s.width() || s.inks[to] != s.inks[from] {
			line.WriteString(s.inks[from].Paint(s.text(from, to)))
			from = to
		}
	}
	return line.String()
}

func (s strip) text(from, to int) string {
	var text strings.Builder
	for column := from; column < to; column++ {
		if glyph := s.glyphs[column]; glyph != underLabel {
			text.WriteRune(glyph)
		} else {
			text.WriteString(s.labels[column])
		}
	}
	return text.String()
}
