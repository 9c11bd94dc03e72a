// Package layout arranges lines of terminal text: it cuts, wraps and joins them, draws tables and boxes, and places
// panels in a frame. It knows nothing of streams. Widths are in cells, heights in rows, and lines may hold colours.
package layout

// A Rect is a rectangle of cells. X and Y count from 0 at the top left corner of a Frame.
type Rect struct{ X, Y, Width, Height int }

// Contains reports whether a cell is inside the rectangle.
func (r Rect) Contains(x, y int) bool {
	return x >= r.X && x < r.X+r.Width && y >= r.Y && y < r.Y+r.Height
}

// A DrawFunc draws a panel in at most height lines of at most width cells. Both are at least 1.
// If that is too small, it draws a smaller form or nothing.
type DrawFunc func(width, height int) []string

// A Panel is a named part of a Frame.
type Panel struct {
	Name string
	Rect
	Lines []string // as they were drawn, so that a test can see whether they fit the rectangle
}

// A Frame is one drawing of a view. It is filled with panels from the top down, and remembers where each one is.
// A panel for which no room is left is not drawn.
type Frame struct {
	Lines  []string
	Panels []Panel

	// Margin is the number of blank columns on each side of the panels that are added from now on.
	Margin int

	width, height int
}

// NewFrame returns an empty frame. A negative size counts as 0.
func NewFrame(width, height int) *Frame { return &Frame{width: max(width, 0), height: max(height, 0)} }

// PanelAt returns the panel that covers a cell. ok is false in a margin, between panels and outside the frame.
func (f *Frame) PanelAt(x, y int) (panel Panel, ok bool) {
	for _, candidate := range f.Panels {
		if candidate.Contains(x, y) {
			return candidate, true
		}
	}
	return Panel{}, false
}

// PanelNamed returns a panel by its name. ok is false if the frame had no room for it.
func (f *Frame) PanelNamed(name string) (panel Panel, ok bool) {
	for _, candidate := range f.Panels {
		if candidate.Name == name {
			return candidate, true
		}
	}
	return Panel{}, false
}

// FreeWidth is the width between the margins.
func (f *Frame) FreeWidth() int { return max(0, f.width-2*f.Margin) }

// FreeRows is the number of rows below the panels so far.
func (f *Frame) FreeRows() int { return max(0, f.height-len(f.Lines)) }

// Skip leaves rows blank.
func (f *Frame) Skip(rows int) {
	f.Lines = append(f.Lines, Fill(nil, min(rows, f.FreeRows()))...)
}

// Add draws a panel across the frame. It is offered all the free rows, and takes as many as it draws.
func (f *Frame) Add(name string, draw DrawFunc) { f.AddUpTo(f.FreeRows(), name, draw) }

// AddUpTo is Add for a panel that is offered at most maxRows.
func (f *Frame) AddUpTo(maxRows int, name string, draw DrawFunc) {
	rect := Rect{X: f.Margin, Y: len(f.Lines), Width: f.FreeWidth(), Height: min(maxRows, f.FreeRows())}
	if rect.Width < 1 || rect.Height < 1 {
		return
	}
	lines := draw(rect.Width, rect.Height)
	rect.Height = min(rect.Height, len(lines))
	if rect.Height > 0 {
		f.Panels = append(f.Panels, Panel{Name: name, Rect: rect, Lines: lines})
		f.Lines = append(f.Lines, Indent(Repeat(" ", f.Margin), lines[:rect.Height])...)
	}
}

// A Column is one of the panels that AddRow sets side by side.
type Column struct {
	Name  string
	Width int // 0 takes all that is left
	Draw  DrawFunc
}

// ColumnGap is the number of blank cells between the panels of a row, and between the columns of a table.
const ColumnGap = 2

// AddRow draws panels side by side. Each takes all the rows given, however few it draws.
func (f *Frame) AddRow(rows int, columns ...Column) {
	rect := Rect{X: f.Margin, Y: len(f.Lines), Height: min(rows, f.FreeRows())}
	if rect.Height < 1 {
		return
	}
	var blocks [][]string
	gap := f.Margin // before the next panel
	rightEdge := f.Margin + f.FreeWidth()
	for _, column := range columns {
		rect.Width = rightEdge - rect.X
		if column.Width > 0 {
			rect.Width = min(rect.Width, column.Width)
		}
		if rect.Width < 1 {
			break
		}
		lines := column.Draw(rect.Width, rect.Height)
		f.Panels = append(f.Panels, Panel{Name: column.Name, Rect: rect, Lines: lines})
		padded := func(line string) string { return Repeat(" ", gap) + Fit(line, rect.Width) }
		blocks = append(blocks, mapLines(Fill(lines, rect.Height), padded))
		rect.X += rect.Width + ColumnGap
		gap = ColumnGap
	}
	f.Lines = append(f.Lines, Fill(join(blocks...), rect.Height)...)
}
