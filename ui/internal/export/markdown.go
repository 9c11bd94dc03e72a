package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/ui/internal/layout"
)

// maxSummaryLines counts blank lines too.
const maxSummaryLines = 24

// A summary is a short Markdown text. It has no headings and no tables, which chat does not render.
type summary struct {
	headline markdown
	subject  []markdown // what it is a summary of
	facts    []markdown // always shown, unless empty; they must leave each section room for one item
	sections []section  // they share the lines that are left
}

// A section is a list, or a table in a code block. One with no items is left out.
type section struct {
	title markdown
	count int
	rank  func(i int) int // if not all items fit, those of the lowest rank are kept; if it is nil, the first are

	item func(i int) markdown // of a list

	columns []string // of a table
	align   string   // as for layout.Table
	row     func(i int) []string
}

func listSection[T any](title markdown, items []T, write func(T) markdown) section {
	return section{title: title, count: len(items), item: func(i int) markdown { return write(items[i]) }}
}

func tableSection[T any](title markdown, align string, columns []string, rows []T, write func(T) []string) section {
	row := func(i int) []string { return write(rows[i]) }
	return section{title: title, count: len(rows), columns: columns, align: align, row: row}
}

func (s summary) String() string {
	subject := join(" · ", slices.Concat([]markdown{"tokbeat"}, s.subject)...)
	lines := []markdown{bold(s.headline), "", subject, ""}
	for _, fact := range s.facts {
		if fact != "" {
			lines = append(lines, "- "+fact)
		}
	}
	sections := slices.DeleteFunc(slices.Clone(s.sections), func(s section) bool { return s.count == 0 })
	for i, shown := range shareLines(sections, maxSummaryLines-len(lines)) {
		lines = append(lines, sections[i].lines(shown)...)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(string(line) + "\n")
	}
	return text.String()
}

// shareLines says how many items of each section fit. They take a line each in turn, so that none crowds out another.
func shareLines(sections []section, room int) []int {
	for _, s := range sections {
		room -= len(s.lines(0))
	}
	shown := make([]int, len(sections))
	for round := range room {
		for i, s := range sections {
			if round < s.count && room > 0 {
				shown[i], room = shown[i]+1, room-1
			}
		}
	}
	return shown
}

// kept has the indexes of the items to show, in their own order.
func (s section) kept(shown int) []int {
	indexes := make([]int, s.count)
	for i := range indexes {
		indexes[i] = i
	}
	if s.rank != nil {
		slices.SortStableFunc(indexes, func(a, b int) int { return s.rank(a) - s.rank(b) })
	}
	slices.Sort(indexes[:shown])
	return indexes[:shown]
}

// lines has a blank line, the title, and some of the items.
func (s section) lines(shown int) []markdown {
	title := bold(s.title)
	if shown < s.count {
		title += " " + prose(fmt.Sprintf("(%d more left out)", s.count-shown))
	}
	lines := []markdown{"", title}
	if s.columns != nil {
		return append(lines, s.table(shown)...)
	}
	for _, i := range s.kept(shown) {
		lines = append(lines, "- "+s.item(i))
	}
	return lines
}

func (s section) table(shown int) []markdown {
	const maxCellBytes = 40
	rows := [][]string{s.columns}
	for _, i := range s.kept(shown) {
		cells := s.row(i)
		for column, cell := range cells {
			cells[column] = literal(cell, maxCellBytes)
		}
		rows = append(rows, cells)
	}
	lines := []markdown{"```"}
	for _, line := range layout.Table(s.align, rows...) {
		lines = append(lines, markdown(strings.TrimRight(ansi.Strip(line), " ")))
	}
	return append(lines, "```")
}
