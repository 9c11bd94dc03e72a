package layout

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/ui/internal/theme"
)

// Width is the number of cells that a line takes.
func Width(line string) int { return ansi.StringWidth(line) }

func Repeat(glyph string, n int) string { return strings.Repeat(glyph, max(n, 0)) }

// Fit cuts or pads a line to a width.
func Fit(line string, width int) string {
	have := Width(line)
	if have > width {
		line = ansi.Truncate(line, max(width, 0), "…")
		have = Width(line)
	}
	return line + Repeat(" ", width-have)
}

func AlignRight(text string, width int) string { return Repeat(" ", width-Width(text)) + text }

// Pointer marks the selected row with a glyph, which needs no colour.
func Pointer(selected bool) string {
	if selected {
		return theme.Strong.Paint("▸")
	}
	return " "
}

// Spread puts two texts at the ends of a line. The left one gives way.
func Spread(left, right string, width int) string {
	room := width - Width(right)
	if room < 1 {
		return Fit(left, width)
	}
	return Fit(left, room-1) + " " + right
}

// Fill cuts or pads lines to a height.
func Fill(lines []string, height int) []string {
	height = max(height, 0)
	return append(slices.Clip(lines[:min(len(lines), height)]), make([]string, max(0, height-len(lines)))...)
}

// Beside joins two blocks, the left one fitted to a width.
func Beside(left []string, width int, right []string) []string {
	height := max(len(left), len(right))
	left, right = Fill(left, height), Fill(right, height)
	lines := make([]string, height)
	for i := range lines {
		lines[i] = Fit(left[i], width) + right[i]
	}
	return lines
}

// Indent puts a prefix before every line.
func Indent(prefix string, lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = prefix + line
	}
	return indented
}

// Wrap breaks anyone's text into safe lines.
func Wrap(ink theme.Ink, text string, width int) []string {
	lines := strings.Split(ansi.Wrap(theme.SafeLines(text), max(width, 1), ""), "\n")
	for i, line := range lines {
		lines[i] = ink.Paint(line)
	}
	return lines
}

// Hang wraps text after a label, and lines the rest up under it.
func Hang(label string, ink theme.Ink, text string, width int) []string {
	return Beside([]string{label}, Width(label), Wrap(ink, text, width-Width(label)))
}

// Rule is a heading, with a remark at its right end if there is room.
func Rule(title, remark string, width int) string {
	if Width(title)+Width(remark)+5 > width {
		remark = ""
	}
	if remark != "" {
		remark = " " + remark
	}
	return theme.Strong.Paint(title) + " " + theme.Faint.Paint(Repeat("─", width-Width(title)-Width(remark)-1)) + remark
}

// A Box is a few lines in a frame, with a title above and perhaps a remark below.
type Box struct {
	Ink           theme.Ink
	Title, Remark string
	Lines         []string
}

func (c Box) draw(width int) []string {
	border := lipgloss.RoundedBorder()
	edge := func(left, text, right string) string {
		if text = ansi.Truncate(text, width-5, "…"); text != "" {
			text = " " + text + " "
		}
		return theme.Faint.Paint(left+border.Top) + text + theme.Faint.Paint(Repeat(border.Top, width-3-Width(text))+right)
	}
	lines, side := []string{edge(border.TopLeft, c.Ink.Paint(c.Title), border.TopRight)}, theme.Faint.Paint(border.Left)
	for _, line := range c.Lines {
		lines = append(lines, side+" "+Fit(line, width-3)+side)
	}
	return append(lines, edge(border.BottomLeft, c.Remark, border.BottomRight))
}

// needs is the least width at which neither the Box's title nor a line is cut.
func (c Box) needs() (width int) {
	width = Width(c.Title) + 5
	for _, line := range c.Lines {
		width = max(width, Width(line)+3)
	}
	return width
}

// BoxRow draws cards side by side, sharing a width by their weights.
// One that is too narrow for its numbers borrows from those with room.
func BoxRow(width int, weights []int, cards ...Box) (lines []string) {
	total, passed := 0, 0
	for _, weight := range weights[:len(cards)] {
		total += weight
	}
	widths, needs := make([]int, len(cards)), make([]int, len(cards))
	for i, c := range cards {
		needs[i] = c.needs()
		widths[i] = width*(passed+weights[i])/total - width*passed/total
		passed += weights[i]
	}
	for i := range cards {
		for lender := len(cards) - 1; lender >= 0 && widths[i] < needs[i]; lender-- {
			loan := max(0, min(needs[i]-widths[i], widths[lender]-needs[lender]))
			widths[i], widths[lender] = widths[i]+loan, widths[lender]-loan
		}
	}
	used := 0
	for i, c := range cards {
		lines, used = Beside(lines, used, c.draw(widths[i])), used+widths[i]
	}
	return lines
}

// Table lines rows up in columns. The first row is the heading; align has an l or an r for each column.
func Table(align string, rows ...[]string) []string {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Width(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = Fit(cell, widths[i]); align[i] == 'r' {
				cells[i] = AlignRight(cell, widths[i])
			}
		}
		if lines[n] = strings.TrimRight(strings.Join(cells, "  "), " "); n == 0 {
			lines[n] = theme.Faint.Paint(lines[n])
		}
	}
	return lines
}
