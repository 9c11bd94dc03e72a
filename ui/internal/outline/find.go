package outline

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"tokbeat/ui/internal/format"
)

// titleLine is the line of a place that is in a section's title.
const titleLine = -1

// A place is a byte of a section's text.
type place struct{ section, line, offset int }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.section, other.section), cmp.Compare(p.line, other.line), p.offset-other.offset)
}

// A match is the highlighted text. There is none if its size is 0.
type match struct {
	place
	size int
}

// Find highlights the next match of a text in any case, or the previous one if direction is negative, and brings it
// into view. It goes round at the ends. A longer or shorter text may match where the last one did, so that a search can
// follow typing. An empty text, or one that is not found, clears the highlight.
func (o *Outline) Find(text string, direction int) bool {
	last := o.match
	if o.match, o.awaitsSize = (match{}), false; text == "" {
		return false
	}
	from := place{section: o.selected, line: titleLine}
	if last.size > 0 && last.section == o.selected {
		if from = last.place; direction > 0 && last.size == len(text) || direction < 0 && last.size != len(text) {
			from.offset++
		}
	}
	found := o.places(lower(text))
	if len(found) == 0 {
		return false
	}
	next, _ := slices.BinarySearchFunc(found, from, place.compare)
	if direction < 0 {
		next += len(found) - 1
	}
	o.match = match{found[next%len(found)], len(text)}
	o.showMatch()
	return true
}

// Show opens a section and brings it into view. It highlights a text in it, where that follows a lead if it can.
func (o *Outline) Show(section int, lead, text string) {
	o.match = match{place: place{section: section, line: titleLine}}
	for _, before := range []string{"", lead} {
		lines := o.sections[section].Lines
		if i := slices.IndexFunc(lines, func(l Line) bool { return strings.Contains(l.Text, before+text) }); i >= 0 {
			offset := strings.Index(lines[i].Text, before+text) + len(before)
			o.match = match{place{section, i, offset}, len(text)}
		}
	}
	o.showMatch()
}

// places lists the matches of a text in lower case, in order.
func (o *Outline) places(wanted string) (found []place) {
	search := func(at place, text string) {
		for text = lower(text); ; at.offset += len(wanted) {
			i := strings.Index(text[at.offset:], wanted)
			if i < 0 {
				return
			}
			at.offset += i
			found = append(found, at)
		}
	}
	for i, s := range o.sections {
		search(place{section: i, line: titleLine}, s.Title)
		for j, line := range s.Lines {
			search(place{section: i, line: j}, line.Text)
		}
	}
	return found
}

func lower(text string) string { return strings.Map(format.LowerCase, text) }

func (o *Outline) showMatch() {
	o.selected, o.awaitsSize = o.match.section, o.width == 0
	o.sections[o.selected].Folded = false
	o.arrange()
	top := o.top
	// The first row in view may be under a heading, and the match may go on in the row after its own.
	if row := o.rowOf(o.match.place); row <= top || row >= top+o.height-1 {
		top = row - o.height/2
	}
	o.scrollTo(top)
}

// rowOf returns the row that shows a place. The place's section is open, unless the place is in its title.
func (o *Outline) rowOf(p place) int {
	if p.line == titleLine {
		return o.starts[p.section]
	}
	rows := o.sections[p.section].rows
	return o.starts[p.section] + sort.Search(len(rows), func(i int) bool {
		return place{p.section, rows[i].line, rows[i].start}.compare(p) > 0
	})
}
