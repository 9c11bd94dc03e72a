package panel

import (
	"slices"
	"strings"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A strip is one line of single-cell glyphs, painted in as few pieces as it can be.
type strip struct {
	glyphs []rune
	inks   []theme.Ink
}

func newStrip(width int) strip {
	return strip{[]rune(layout.Repeat(" ", width)), make([]theme.Ink, max(width, 0))}
}

func (s strip) set(column int, glyph rune, ink theme.Ink) {
	if column >= 0 && column < len(s.glyphs) {
		s.glyphs[column], s.inks[column] = glyph, ink
	}
}

// label writes text near a column if that covers nothing, and reports whether it did.
func (s strip) label(column int, text string, ink theme.Ink) bool {
	glyphs := []rune(text)
	column = max(0, min(column, len(s.glyphs)-len(glyphs)))
	if len(glyphs) > len(s.glyphs) ||
		slices.ContainsFunc(s.glyphs[max(column-1, 0):min(column+len(glyphs)+1, len(s.glyphs))], func(r rune) bool { return r != ' ' }) {
		return false
	}
	for i, glyph := range glyphs {
		s.set(column+i, glyph, ink)
	}
	return true
}

// tick marks a column and names it, on whichever side has room.
func (s strip) tick(column int, name string) {
	if size := layout.Width(name); column+size < len(s.glyphs) {
		s.label(column, "╵"+name, theme.Faint)
	} else {
		s.label(column-size, name+"╵", theme.Faint)
	}
}

func (s strip) String() string {
	var line strings.Builder
	for from, to := 0, 1; from < len(s.glyphs); to++ {
		if to == len(s.glyphs) || s.inks[to] != s.inks[from] {
			line.WriteString(s.inks[from].Paint(string(s.glyphs[from:to])))
			from = to
		}
	}
	return line.String()
}
