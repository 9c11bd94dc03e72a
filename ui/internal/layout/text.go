package layout

import (
	"strings"

	"tokbeat/ui/internal/theme"
)

const ellipsis = "…"

// Repeat is strings.Repeat, except that a negative count gives "".
func Repeat(glyph string, count int) string { return strings.Repeat(glyph, max(count, 0)) }

// Cut shortens a line that is too wide, and ends it in "…".
func Cut(line string, width int) string {
	if len(line) <= width { // no character takes more cells than bytes, and measuring is slower
		return line
	}
	return Truncate(line, max(width, 0), ellipsis)
}

// CutStart is Cut for a line without colours whose end matters more, such as a file's path.
func CutStart(line string, width int) string {
	excess := Width(line) - width
	if excess <= 0 {
		return line
	}
	for excess += Width(ellipsis); excess > 0 && line != ""; {
		p := firstPiece(line)
		line, excess = line[p.size:], excess-p.width
	}
	return Cut(ellipsis+line, width)
}

// Fit cuts or pads a line to exactly a width.
func Fit(line string, width int) string {
	have := Width(line)
	if have > width {
		line = Cut(line, width)
		have = Width(line) // one less than the width, if a wide character had to go
	}
	return line + Repeat(" ", width-have)
}

// AlignRight pads a text on the left. It does not cut one that is too wide.
func AlignRight(text string, width int) string { return Repeat(" ", width-Width(text)) + text }

// Pointer marks the selected row with a glyph, which needs no colour.
func Pointer(selected bool) string {
	if selected {
		return theme.Strong.Paint("▸")
	}
	return " "
}

// Spread puts two texts at the ends of a line. The left one is cut to make room for the right one, which is left out
// only if it would fill the line.
func Spread(left, right string, width int) string {
	room := width - Width(right)
	if room < 1 {
		return Fit(left, width)
	}
	return Fit(left, room-1) + " " + right
}

// Rule is a heading with a line after it, and a remark at its right end if there is room.
func Rule(title, remark string, width int) string {
	const shortestLine = " ─── "
	if Width(title)+Width(shortestLine)+Width(remark) > width {
		remark = ""
	}
	if remark != "" {
		remark = " " + remark
	}
	title = theme.Strong.Paint(title)
	length := width - Width(title) - Width(remark) - 1
	if length < 0 {
		return Cut(title, width)
	}
	return title + " " + theme.Faint.Paint(Repeat("─", length)) + remark
}
