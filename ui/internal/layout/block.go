package layout

import (
	"slices"
	"strings"
)

// Fill cuts or pads lines to exactly a height.
func Fill(lines []string, height int) []string {
	filled := make([]string, max(height, 0))
	copy(filled, lines)
	return filled
}

// Indent puts a prefix before every line.
func Indent(prefix string, lines []string) []string {
	return mapLines(lines, func(line string) string { return prefix + line })
}

// CutLines shortens each line that is too wide, and ends it in "…".
func CutLines(lines []string, width int) []string {
	return mapLines(lines, func(line string) string { return Cut(line, width) })
}

// Abridge fits prose or a list into a rectangle. Wherever it leaves text out, at the right or below, it puts a "…".
func Abridge(lines []string, width, height int) []string {
	height = min(max(height, 0), len(lines))
	kept := CutLines(lines[:height], width)
	hasText := func(line string) bool { return strings.TrimSpace(line) != "" }
	if height > 0 && slices.ContainsFunc(lines[height:], hasText) {
		kept[height-1] = Cut(strings.TrimRight(lines[height-1], " ")+" "+ellipsis, width)
	}
	return kept
}

// Beside joins two blocks side by side. The left one is cut or padded to a width.
func Beside(left []string, width int, right []string) []string {
	left = Fill(left, max(len(left), len(right)))
	return join(mapLines(left, func(line string) string { return Fit(line, width) }), right)
}

// join sets blocks side by side with their tops in line. Each is padded to its own widest line.
func join(blocks ...[]string) (lines []string) {
	for _, block := range blocks {
		lines = append(lines, Fill(nil, len(block)-len(lines))...)
	}
	for _, block := range blocks {
		widths, widest := make([]int, len(lines)), 0
		for i, line := range block {
			widths[i] = Width(line)
			widest = max(widest, widths[i])
		}
		for i, line := range Fill(block, len(lines)) {
			lines[i] += line + Repeat(" ", widest-widths[i])
		}
	}
	return lines
}

func mapLines(lines []string, change func(string) string) []string {
	changed := make([]string, len(lines))
	for i, line := range lines {
		changed[i] = change(line)
	}
	return changed
}
