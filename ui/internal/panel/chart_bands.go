package panel

import (
	"cmp"
	"slices"
	"strings"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/theme"
)

// A band is a stretch of the X axis that is shaded, and named in a row above the chart.
type band struct {
	plot.Span
	ink          theme.Ink
	hangsFromTop bool // the shading is above the curves, and not under them
}

// columns gives the column in which the wait ends to the band that follows it.
func (b band) columns(x chartAxis) (first, last int) {
	first, last = x.cell(b.From), x.cell(b.To())
	if b.From == 0 {
		last = max(first, last-1)
	}
	return first, last
}

// shade fills each column of a band from the top or the bottom, as far as the first curve. No curve then runs through
// the shading, which could not share a cell with it. A background colour could, but none suits both dark and light.
func (a plotArea) shade(b band) {
	first, last := b.columns(a.x)
	for column := first; column <= last; column++ {
		rows := a.rows[a.lowest[column]+1:]
		if b.hangsFromTop {
			rows = a.rows[:a.highest[column]]
		}
		for _, row := range rows {
			if row.glyphs[column] == ' ' && !row.isBesideLabel(column) {
				row.set(column, '░', b.ink)
			}
		}
	}
}

// bandRow brackets each band and names it. The narrowest is named first, since it has the least choice.
func bandRow(x chartAxis, bands []band) string {
	row := newStrip(x.cells)
	for _, b := range bands {
		first, last := b.columns(x)
		for column := first; column <= last; column++ {
			row.set(column, '━', b.ink)
		}
		row.set(first, '┣', b.ink)
		row.set(last, '┫', b.ink)
	}
	byLength := func(a, b band) int { return cmp.Compare(a.Length.Value, b.Length.Value) }
	for _, b := range slices.SortedFunc(slices.Values(bands), byLength) {
		firstWord, _, _ := strings.Cut(b.Name, " ")
		if !b.writeName(row, x) {
			b.Name = firstWord
			b.writeName(row, x)
		}
	}
	return row.String()
}

// writeName puts the name as near to the middle of the band as it can, or else beside the band with an arrow.
func (b band) writeName(row strip, x chartAxis) (isWritten bool) {
	first, last := b.columns(x)
	name, ink := " "+b.Label()+" ", b.ink
	if ink == theme.Faint {
		ink = theme.Plain
	}
	middle := (first + last + 1 - layout.Width(name)) / 2
	for shift := range middle - first {
		if row.write(middle+shift, name, ink) || row.write(middle-shift, name, ink) {
			return true
		}
	}
	return row.write(last+1, "◂"+name, ink) || row.write(first-layout.Width(name)-1, name+"▸", ink)
}
