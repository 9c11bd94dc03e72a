package outline

import (
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// Draw is a layout.DrawFunc. The other methods work at the size that it was last given.
func (o *Outline) Draw(width, height int) (lines []string) {
	o.resize(width, height)
	for y := range min(height, o.rowCount()-o.top) {
		section := o.sectionAt(o.top + y)
		if o.showsHeading(y) {
			lines = append(lines, o.heading(section))
		} else {
			lines = append(lines, o.text(section, o.sections[section].rows[o.top+y-o.starts[section]-1]))
		}
	}
	return layout.CutLines(lines, width)
}

// RowsBelow counts the rows under those that were last drawn.
func (o *Outline) RowsBelow() int { return max(0, o.rowCount()-o.top-o.height) }

func (o *Outline) heading(section int) string {
	s, mark, preview := o.sections[section], "− ", ""
	if s.Folded {
		mark, preview = "+ ", "  "+theme.Faint.Paint(s.Preview)
	}
	title := o.paint(place{section, titleLine, 0}, s.Title, s.Ink)
	left := layout.Pointer(section == o.selected) + theme.Faint.Paint(mark) + title + preview
	if s.Remark == "" {
		return left
	}
	return layout.Spread(left, " "+theme.Faint.Paint(s.Remark), o.width)
}

func (o *Outline) text(section int, r row) string {
	line := o.sections[section].Lines[r.line]
	labelEnd := max(r.start, min(line.Label, r.end))
	return layout.Repeat(" ", o.indentOf(line)) +
		o.paint(place{section, r.line, r.start}, line.Text[r.start:labelEnd], theme.Faint) +
		o.paint(place{section, r.line, labelEnd}, line.Text[labelEnd:r.end], theme.Plain)
}

// paint colours the text that starts at a place, and highlights as much of the match as is in it.
func (o *Outline) paint(at place, text string, ink theme.Ink) string {
	if at.section != o.match.section || at.line != o.match.line || o.match.size == 0 {
		return ink.Paint(text)
	}
	within := func(offset int) int { return max(0, min(offset-at.offset, len(text))) }
	start, end := within(o.match.offset), within(o.match.offset+o.match.size)
	return ink.Paint(text[:start]) + theme.Selected.Paint(text[start:end]) + ink.Paint(text[end:])
}
