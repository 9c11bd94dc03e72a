package panel

import (
	"cmp"
	"strings"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// labelled puts a faint label before a value. The label brings its own spacing.
func labelled(label, value string) string { return theme.Faint.Paint(label) + value }

// heading is a rule whose remark is faint.
func heading(title, remark string, width int) string {
	return layout.Rule(title, theme.Faint.Paint(remark), width)
}

// warning wraps a text after an exclamation mark.
func warning(ink theme.Ink, text string, width int) []string {
	return layout.Hang(theme.Warn.Paint("! "), ink, text, width)
}

// appendIfFits adds a second part to a line only if all of it fits, since part of a number would mislead.
func appendIfFits(line, more string, width int) string {
	if layout.Width(line+more) > width {
		return layout.Cut(line, width)
	}
	return line + more
}

// maxBytesPerCell is more than nearly any text takes.
const maxBytesPerCell = 8

// limitForCells shortens a text of which only so many cells will show, so that a huge one does not slow the frame.
func limitForCells(text string, cells int) string {
	return format.Shorten(text, max(cells, 0)*maxBytesPerCell)
}

// firstVisible is the first row to show of a list that scrolls, so that the focused row is near the middle.
func firstVisible(count, focus, height int) int { return max(0, min(focus-height/2, count-height)) }

// gapInk is the colour of a gap's size. usual is for one that does not stand out.
func gapInk(size probe.GapSize, usual theme.Ink) theme.Ink {
	switch size {
	case probe.SlowGap:
		return theme.Warn
	case probe.LongGap:
		return theme.Bad
	}
	return usual
}

// dimmedUnless is the ink of something that may not have been played yet.
func dimmedUnless(isPlayed bool, ink theme.Ink) theme.Ink {
	if isPlayed {
		return ink
	}
	return theme.Faint
}

func legendEntry(glyph rune, ink theme.Ink, meaning string) string {
	return ink.Paint(string(glyph)) + " " + meaning
}

// ruleWithLegend is a heading with as many of a legend's first entries as fit.
func ruleWithLegend(title string, entries []string, width int) string {
	const shortestLine = 5
	for len(entries) > 0 && layout.Width(title+strings.Join(entries, "  "))+shortestLine > width {
		entries = entries[:len(entries)-1]
	}
	return layout.Rule(title, strings.Join(entries, "  "), width)
}

// listNames lists the names of tool calls within a width. It is safe for a terminal.
func listNames(names []string, width int) string {
	var shown []string
	for _, name := range names[:min(len(names), max(width, 0))] {
		shown = append(shown, limitForCells(cmp.Or(name, "unnamed"), width))
	}
	return layout.Cut(theme.Safe(strings.Join(shown, ", ")), width)
}
