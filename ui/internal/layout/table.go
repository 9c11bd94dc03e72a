package layout

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/lipgloss/table"

	"tokbeat/ui/internal/theme"
)

// A TableFunc lines rows up in columns. The first row is the heading, and every row has a cell for each column.
// align has a letter for each column: l for text, which is aligned left, and r for numbers, which are aligned right.
type TableFunc func(align string, rows ...[]string) []string

// Table is the TableFunc that takes whatever width its cells need. A text report uses it, to leave no figure out.
func Table(align string, rows ...[]string) []string {
	style := func(row, column int) lipgloss.Style {
		cell := lipgloss.NewStyle()
		if row == table.HeaderRow {
			cell = theme.Faint.Style()
		}
		if column > 0 {
			cell = cell.PaddingLeft(ColumnGap)
		}
		if align[column] == 'r' {
			cell = cell.Align(lipgloss.Right)
		}
		return cell
	}
	borderless := table.New().BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).
		BorderHeader(false).BorderColumn(false)
	text := borderless.Wrap(false).StyleFunc(style).Headers(rows[0]...).Rows(rows[1:]...).String()
	return mapLines(strings.Split(text, "\n"), func(line string) string { return strings.TrimRight(line, " ") })
}

// TableWithin returns a TableFunc that keeps to a width. It drops columns from the right, and may cut the last one if
// that is text. Given a width, lipgloss would shrink the widest columns and so cut numbers.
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
		widest := 0
		for _, row := range rows {
			widest = max(widest, Width(row[column]))
		}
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
