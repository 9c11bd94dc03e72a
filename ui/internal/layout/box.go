package layout

import "tokbeat/ui/internal/theme"

// A Box is a few lines inside a border, with a title in the top edge and perhaps a remark in the bottom edge.
type Box struct {
	Ink           theme.Ink // of the title
	Title, Remark string
	Lines         []string

	// Weight is the box's share of the width of its row, relative to the other boxes.
	Weight int
}

// The cells of a box's width that its texts cannot use.
const (
	BoxLineOverhead = 3 // a border on each side, and a space on the left
	labelOverhead   = 5 // "╭─ " before a title or a remark, and " ╮" after it
)

// BoxRow draws boxes side by side, and shares a width among them by their weights.
// A box that would be too narrow for its text takes what it lacks from boxes that have room, starting on the right.
func BoxRow(width int, boxes ...Box) []string {
	widths := shareByWeight(width, boxes)
	spare := make([]int, len(boxes))
	for i, box := range boxes {
		spare[i] = widths[i] - box.minWidth()
	}
	for i := range boxes {
		for other := len(boxes) - 1; other >= 0 && spare[i] < 0; other-- {
			moved := max(0, min(-spare[i], spare[other]))
			widths[i], spare[i] = widths[i]+moved, spare[i]+moved
			widths[other], spare[other] = widths[other]-moved, spare[other]-moved
		}
	}
	blocks := make([][]string, len(boxes))
	for i, box := range boxes {
		blocks[i] = box.draw(widths[i])
	}
	return join(blocks...)
}

// shareByWeight rounds the edges between the boxes and not their widths, so that the widths add up exactly.
func shareByWeight(width int, boxes []Box) []int {
	total := 0
	for _, box := range boxes {
		total += box.Weight
	}
	widths := make([]int, len(boxes))
	before := 0
	for i, box := range boxes {
		widths[i] = width*(before+box.Weight)/total - width*before/total
		before += box.Weight
	}
	return widths
}

// minWidth is the least width at which neither the title nor a line is cut.
func (b Box) minWidth() int {
	width := Width(b.Title) + labelOverhead
	for _, line := range b.Lines {
		width = max(width, Width(line)+BoxLineOverhead)
	}
	return width
}

func (b Box) draw(width int) []string {
	side := theme.Faint.Paint("│")
	lines := []string{edge("╭", b.Ink.Paint(b.Title), "╮", width)}
	for _, line := range Fill(b.Lines, max(1, len(b.Lines))) {
		lines = append(lines, side+" "+Fit(line, width-BoxLineOverhead)+side)
	}
	return append(lines, edge("╰", b.Remark, "╯", width))
}

// edge is the top or the bottom of a box, with a label in it if there is room.
func edge(left, label, right string, width int) string {
	if label = Cut(label, width-labelOverhead); label != "" {
		label = " " + label + " "
	}
	line := Repeat("─", width-BoxLineOverhead-Width(label))
	return theme.Faint.Paint(left+"─") + label + theme.Faint.Paint(line+right)
}
