// Package outline is a list of sections that fold, scroll and can be searched. It knows nothing of streams or keys.
// Text is wrapped when its section is first open at a width, so a frame's cost does not depend on the text's length.
package outline

import (
	"slices"
	"sort"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A Section is a heading with lines under it. All its texts must be safe for a terminal, and without colours.
type Section struct {
	Ink     theme.Ink // of the title
	Title   string
	Preview string // follows the title while the section is folded
	Remark  string // at the right end of the heading
	Lines   []Line
	Folded  bool

	rows      []row // of the lines, at rowsWidth
	rowsWidth int
}

// A Line is wrapped with a hanging indent.
type Line struct {
	Indent int
	Text   string
	Label  int // how many bytes at the start of the text are faint
}

// A row is the part of a line that is on one row of the screen.
type row struct{ line, start, end int }

// An Outline has one selected section, some of which is always in view.
type Outline struct {
	sections      []Section
	selected      int
	top           int   // the first row in view
	starts        []int // the row of each section's heading, and last the number of rows
	width, height int
	match         match
	awaitsSize    bool // the match is to be brought into view at the first Draw
}

// New returns an outline that takes its size from the first Draw.
func New(sections []Section) *Outline {
	o := &Outline{sections: sections, height: 1}
	o.arrange()
	return o
}

// textIndent is the cells before a section's text, which are those of the pointer and the mark of folding.
const textIndent = 3

// indentOf keeps at least half of the width for a line's text.
func (o *Outline) indentOf(line Line) int { return min(textIndent+line.Indent, o.width/2) }

// arrange wraps the open sections and numbers the rows. Until the width is known there are only headings.
func (o *Outline) arrange() {
	o.starts = append(o.starts[:0], 0)
	for i := range o.sections {
		s, end := &o.sections[i], o.starts[i]+1
		if !s.Folded {
			o.wrap(s)
			end += len(s.rows)
		}
		o.starts = append(o.starts, end)
	}
}

func (o *Outline) wrap(s *Section) {
	if s.rowsWidth == o.width {
		return
	}
	s.rows, s.rowsWidth = s.rows[:0], o.width
	for i, line := range s.Lines {
		for start, end := range layout.Rows(line.Text, o.width-o.indentOf(line)) {
			s.rows = append(s.rows, row{i, start, end})
		}
	}
}

// resize keeps the same text at the top of the view.
func (o *Outline) resize(width, height int) {
	if width == o.width && height == o.height {
		return
	}
	section := o.sectionAt(o.top)
	top := place{section: section, line: titleLine}
	if under := o.top - o.starts[section]; under > 0 {
		r := o.sections[section].rows[under-1]
		top.line, top.offset = r.line, r.start
	}
	o.width, o.height = width, height
	o.arrange()
	o.scrollTo(o.rowOf(top))
	if o.awaitsSize {
		o.showMatch()
	}
}

func (o *Outline) rowCount() int { return o.starts[len(o.sections)] }

// sectionAt returns the section that has a row, or the last one.
func (o *Outline) sectionAt(row int) int {
	return max(0, min(sort.SearchInts(o.starts, row+1), len(o.sections))-1)
}

// scrollTo puts a row at the top, as far as that leaves the view full, and keeps the selection in view.
func (o *Outline) scrollTo(row int) {
	o.top = max(0, min(row, o.rowCount()-o.height))
	o.selected = max(o.sectionAt(o.top), min(o.selected, o.sectionAt(o.top+o.height-1)))
}

// Scroll moves the text by some rows.
func (o *Outline) Scroll(rows int) { o.scrollTo(o.top + rows) }

// Page scrolls by a screen, down if by is 1 and up if it is -1. Where it can go no further, it selects that end.
func (o *Outline) Page(by int) {
	before := o.top
	if o.Scroll(by * max(1, o.height-1)); o.top == before { // One row is under the heading that stays in view.
		o.GoToEnd(by)
	}
}

// GoToEnd selects the last section if by is 1, and the first if it is -1.
func (o *Outline) GoToEnd(by int) {
	o.selected = max(0, by*(len(o.sections)-1))
	o.scrollTo(by * o.rowCount())
}

// Move scrolls by a row while the selected section goes on in that direction, and then selects its neighbour.
func (o *Outline) Move(by int) {
	if len(o.sections) == 0 {
		return
	}
	if by < 0 && o.starts[o.selected] < o.top || by > 0 && o.starts[o.selected+1] > o.top+o.height {
		o.Scroll(by)
		return
	}
	o.selected = max(0, min(o.selected+by, len(o.sections)-1))
	// A neighbour that fits is shown whole, and a longer one fills the view from its nearer end.
	start, lastTop := o.starts[o.selected], o.starts[o.selected+1]-o.height
	o.scrollTo(max(min(start, lastTop), min(o.top, max(start, lastTop))))
}

// Fold folds or unfolds the selected section.
func (o *Outline) Fold(folded bool) {
	if len(o.sections) > 0 {
		o.setFolded(o.sections[o.selected:o.selected+1], folded)
	}
}

// Toggle folds the selected section if it is open, and otherwise unfolds it.
func (o *Outline) Toggle() { o.Fold(len(o.sections) > 0 && !o.sections[o.selected].Folded) }

// ToggleAll unfolds every section, or folds them all if none is folded.
func (o *Outline) ToggleAll() { o.setFolded(o.sections, !o.AnyFolded()) }

// AnyFolded reports whether some section is folded.
func (o *Outline) AnyFolded() bool {
	return slices.ContainsFunc(o.sections, func(s Section) bool { return s.Folded })
}

// setFolded leaves the selected heading on its row of the screen, unless that would hide the text under it.
func (o *Outline) setFolded(sections []Section, folded bool) {
	y := max(0, o.starts[o.selected]-o.top)
	for i := range sections {
		sections[i].Folded = folded
	}
	if o.arrange(); len(sections) > 0 {
		start, end := o.starts[o.selected], o.starts[o.selected+1]
		o.scrollTo(min(start, max(start-y, end-o.height)))
	}
}

// Click selects the section on a row of the view. On a heading it also folds or unfolds it.
func (o *Outline) Click(y int) {
	if y < 0 || y >= min(o.height, o.rowCount()-o.top) {
		return
	}
	if o.selected = o.sectionAt(o.top + y); o.showsHeading(y) {
		o.Toggle()
	}
}

// showsHeading reports whether a row of the view has a heading. The first has that of the section which it is in.
func (o *Outline) showsHeading(y int) bool {
	return o.starts[o.sectionAt(o.top+y)] == o.top+y || y == 0 && o.height > 1
}
