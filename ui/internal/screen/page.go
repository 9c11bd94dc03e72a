package screen

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A page fills the terminal.
type page interface {
	// update handles any message that the App has not handled itself, such as a key or the mouse.
	update(tea.Msg) tea.Cmd
	// advance brings the page up to a moment. Slow work goes in the command that it returns.
	advance(now time.Time) tea.Cmd
	// moving reports whether the page needs another frame.
	moving() bool
	// view draws the page in height lines of at most width cells.
	view(width, height int) []string
	// help has the keys that work on the page as it is now, and the words that it uses.
	help() pageHelp
}

// A textInputPage has fields. While the user is typing in one, keys such as q and ? are text and not commands.
type textInputPage interface{ isTyping() bool }

// A layeredPage can have something open, such as a search, which esc closes before it leaves the page.
type layeredPage interface {
	// dismiss closes the topmost such thing, and reports whether there was one.
	dismiss() bool
}

// staticPage is embedded in a page that changes only in answer to a message.
type staticPage struct{}

func (staticPage) advance(time.Time) tea.Cmd { return nil }
func (staticPage) moving() bool              { return false }

// titleBar is the first line of every page.
func titleBar(title, status string, width int) string {
	return layout.Spread(" "+theme.Brand.Paint("tokbeat")+"  "+title, status+" ", width)
}

// captionLine goes under the title bar.
func captionLine(text string, width int) string {
	return layout.Cut(" "+theme.Faint.Paint(theme.Safe(text)), width)
}

// paragraph wraps text between margins of one cell.
func paragraph(ink theme.Ink, text string, width int) []string {
	return layout.CutLines(layout.Indent(" ", layout.Wrap(ink, text, width-2)), width)
}

// pageLines puts a page's body between its top lines and its bottom lines. The body is offered the rows left over.
func pageLines(top, bottom []string, height int, body func(rows int) []string) []string {
	bottom = bottom[max(0, len(bottom)-height):]
	rows := max(0, height-len(top)-len(bottom))
	return append(layout.Fill(slices.Concat(top, body(rows)), height-len(bottom)), bottom...)
}

func clamp(value, least, most int) int { return max(least, min(value, most)) }
