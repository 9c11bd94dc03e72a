package layout

import (
	"strings"

	"tokbeat/ui/internal/theme"
)

// A TableFunc lines rows up in columns. The first row is the heading, and every row has a cell for each column.
// align has a letter for each column: l for text, which is aligned left, and r for numbers, which are aligned right.
type TableFunc func(align string, rows ...[]string) []string

// Table is the TableFunc that takes whatever width its cells need. A text report uses it, to leave no figure out.
func Table(align string, rows ...[]string) []string {
	lines := make([]string, len(rows))
	for column := range len(align) {
		widest := columnWidth(rows, column)
		for i, row := range rows {
			cell, padding := row[column], Repeat(" ", widest-Width(row[column]))
			if i == 0 {
				cell = theme.Faint.Paint(cell)
			}
			if align[column] == 'r' {
				cell, padding = padding+cell, ""
			}
			lines[i] += cell + padding + Repeat(" ", ColumnGap)
		}
	}
	return mapLines(lines, func(line string) string { return strings.TrimRight(line, " ") })
}

func columnWidth(rows [][]string, column int) (widest int) {
	for _, row := range rows {
		widest = max(widest, Width(row[column]))
	}
	return widest
}

// TableWithin returns a TableFunc that keeps to a width. It drops columns from the right, and may cut the last one if
// that is text. A number is never cut.
func TableWithin(width int) TableFunc {
	return func(align string, rows ...[]string) []string {
		count := columnsWithin(width, align, rows)
		kept := make([][]string, len(rows))
		for i, row := range rows {
			kept[i] = row[:count]
		}
		return CutLines(Table(align[:count], kept...), width)
	}
}

// columnsWithin counts the columns that are worth showing in a width. The first always is.
func columnsWithin(width int, align string, rows [][]string) int {
	const minTextWidth = 8
	used := 0
	for column := range len(align) {
		widest := columnWidth(rows, column)
		needed := widest
		if align[column] == 'l' {
			needed = min(widest, minTextWidth)
		}
		if column > 0 && used+needed > width {
			return column
		}
		used += widest + ColumnGap
	}
	return len(align)
}
