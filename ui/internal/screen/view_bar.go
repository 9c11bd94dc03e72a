package screen

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A viewBar has the labels of a page's views, each with a cell on both sides for the brackets of the current one.
type viewBar []string

// add puts the view's key before its name, and a count after it unless that is 0.
func (b *viewBar) add(name string, count int) {
	if count > 0 {
		name += fmt.Sprintf(" (%d)", count)
	}
	*b = append(*b, fmt.Sprintf(" %d %s ", len(*b)+1, name))
}

// line has the views, and beside them as many of some keys as fit.
func (b viewBar) line(current int, bindings []key.Binding, width int) string {
	var names strings.Builder
	for i, label := range b {
		if i == current {
			names.WriteString(theme.Brand.Paint("[" + strings.TrimSpace(label) + "]"))
		} else {
			names.WriteString(theme.Faint.Paint(label))
		}
	}
	const spacing = 3
	room := width - layout.Width(names.String()) - spacing
	return layout.Spread(names.String(), keyLine(room, bindings)+" ", width)
}

// viewAt returns the view whose label covers a column, or the current one if none does.
func (b viewBar) viewAt(x, current int) int {
	for i, label := range b {
		if x -= layout.Width(label); x < 0 {
			return i
		}
	}
	return current
}
