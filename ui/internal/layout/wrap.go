package layout

import (
	"iter"
	"strings"

	"tokbeat/ui/internal/theme"
)

// Rows breaks one line of text after spaces and hyphens, or inside a word that is longer than a row. It yields the
// offsets at which each row starts and ends, which leave out the spaces at a break. An empty line has one row.
func Rows(line string, width int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; ; {
			end := start + rowSize(line[start:], width)
			if end == len(line) {
				yield(start, end)
				return
			}
			// A break in the indentation would leave a row with nothing on it.
			row := line[start:end]
			if last := strings.LastIndexAny(row, " -"); line[end] != ' ' && strings.Trim(row[:last+1], " ") != "" {
				row = row[:last+1]
			}
			next := len(line) - len(strings.TrimLeft(line[start+len(row):], " "))
			if !yield(start, start+len(strings.TrimRight(row, " "))) || next == len(line) {
				return
			}
			start = next
		}
	}
}

// rowSize is like fitting, but takes a first character that is too wide, so that wrapping always comes to an end.
func rowSize(line string, width int) int {
	if size := fitting(line, width); size > 0 || line == "" {
		return size
	}
	return firstPiece(line).size
}

// Wrap breaks a text into lines, and makes it safe for a terminal.
func Wrap(ink theme.Ink, text string, width int) (lines []string) {
	for line := range strings.SplitSeq(theme.SafeLines(text), "\n") {
		for start, end := range Rows(line, max(width, 1)) {
			lines = append(lines, ink.Paint(line[start:end]))
		}
	}
	return lines
}

// Hardwrap breaks one line of text wherever a row is full, and leaves nothing out.
func Hardwrap(line string, width int) (rows []string) {
	for {
		size := rowSize(line, width)
		if rows, line = append(rows, line[:size]), line[size:]; line == "" {
			return rows
		}
	}
}

// Hang wraps a text after a label, with a hanging indent.
func Hang(label string, ink theme.Ink, text string, width int) []string {
	indent := Width(label)
	return Beside([]string{label}, indent, Wrap(ink, text, width-indent))
}
