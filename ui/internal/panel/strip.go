package panel

import (
	"slices"
	"strings"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A strip is one row of a drawing, in which each cell can be set to a one-cell glyph and an ink.
//
// The canvas of ntcharts does the same, but it styles every cell by itself: a chart of 118×18 takes it 2.7 ms, which is
// nearly all the time that a frame has. A strip paints each run of cells with the same ink once.
type strip struct {
	glyphs []rune
	inks   []theme.Ink
}

func newStrip(width int) strip {
	return strip{glyphs: []rune(layout.Repeat(" ", width)), inks: make([]theme.Ink, max(width, 0))}
}

func newStrips(width, count int) []strip {
	strips := make([]strip, count)
	for i := range strips {
		strips[i] = newStrip(width)
	}
	return strips
}

func (s strip) width() int { return len(s.glyphs) }

// set ignores a column that is outside the strip.
func (s strip) set(column int, glyph rune, ink theme.Ink) {
	if column >= 0 && column < s.width() {
		s.glyphs[column], s.inks[column] = glyph, ink
	}
}

// label writes a text from a column, or from as near to it as the ends of the strip allow. It does so only if the text
// would neither cover nor touch another glyph, and reports whether it did.
func (s strip) label(column int, text string, ink theme.Ink) bool {
	glyphs := []rune(text)
	if len(glyphs) > s.width() {
		return false
	}
	start := max(0, min(column, s.width()-len(glyphs)))
	withNeighbours := s.glyphs[max(start-1, 0):min(start+len(glyphs)+1, s.width())]
	if slices.ContainsFunc(withNeighbours, func(glyph rune) bool { return glyph != ' ' }) {
		return false
	}
	for i, glyph := range glyphs {
		s.set(start+i, glyph, ink)
	}
	return true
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
			line.WriteString(s.inks[from].Paint(string(s.glyphs[from:to])))
			from = to
		}
	}
	return line.String()
}
