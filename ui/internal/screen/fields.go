package screen

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A field is the part of a form's row that takes input.
type field interface {
	// edit handles a key, and reports false for an arrow that goes up or down out of the field.
	edit(tea.KeyMsg) bool
	// draw returns at most height lines of at most width cells.
	draw(width, height int, focused bool) []string
}

func isVertical(msg tea.KeyMsg) bool { return msg.Type == tea.KeyUp || msg.Type == tea.KeyDown }

// safeInputLines fits what an input of bubbles has drawn. Those drop control characters as they are typed, but let
// through the marks that reorder a line or end it.
func safeInputLines(view string, width int) []string {
	lines := strings.Split(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return -1
		}
		return r
	}, view), "\n")
	for i, line := range lines {
		lines[i] = layout.Cut(strings.TrimRight(line, " "), width)
	}
	return lines
}

// A lineField holds one line of text.
type lineField struct {
	input textinput.Model
	// mask, if set, returns the text as it may be shown, with the same number of characters.
	mask func(text string, focused bool) string
	// completion is a longer text that begins with the field's own, or "". Its rest is shown faintly.
	completion string
}

func newLineField(placeholder, text string) *lineField {
	f := &lineField{input: textinput.New()}
	f.input.Placeholder, f.input.Prompt, f.input.PlaceholderStyle = placeholder, "", theme.Faint.Style()
	f.input.Cursor.SetMode(cursor.CursorStatic) // A blinking cursor would redraw an idle screen.
	f.input.Focus()                             // Only the focused field is given keys.
	f.setText(text)
	return f
}

func (f *lineField) text() string { return strings.TrimSpace(f.input.Value()) }

func (f *lineField) setText(text string) {
	f.input.SetValue(text)
	f.input.CursorEnd()
}

func (f *lineField) cursorIsAtEnd() bool { return f.input.Position() == len([]rune(f.input.Value())) }

func (f *lineField) edit(msg tea.KeyMsg) bool {
	if isVertical(msg) {
		return false
	}
	f.input, _ = f.input.Update(msg)
	return true
}

// draw uses a copy of the input, so that the text itself is never masked.
func (f *lineField) draw(width, _ int, focused bool) []string {
	shown, text := f.input, f.input.Value()
	if f.mask != nil {
		text = f.mask(text, focused)
	}
	if !focused && text == "" {
		return []string{layout.Cut(theme.Faint.Paint(shown.Placeholder), width)}
	} else if !focused {
		return []string{layout.Cut(theme.Safe(text), width)}
	}
	shown.Width = max(1, width-1) // The cursor takes one more cell.
	shown.SetValue(text)
	shown.CursorEnd() // The input scrolls to a new width only when the cursor leaves the part that it shows.
	shown.SetCursor(f.input.Position())
	// The input draws a wrong character for a completion once it has scrolled.
	if f.completion != "" && layout.Width(text) < shown.Width {
		shown.ShowSuggestions = true
		shown.SetSuggestions([]string{f.completion})
		shown.CompletionStyle = theme.Faint.Style()
	}
	return safeInputLines(shown.View(), width)
}

var newLineKey = bind("ctrl+j", "new line", "ctrl+j", "alt+enter")

// An areaField holds text of several lines.
type areaField struct {
	area textarea.Model
	// The area changes tabs and control characters, so a text that was set and not edited is kept as it was.
	given, givenAsShown string
}

func newAreaField(placeholder, text string) *areaField {
	area, style := textarea.New(), textarea.Style{Placeholder: theme.Faint.Style()}
	area.Placeholder, area.Prompt, area.ShowLineNumbers = placeholder, "", false
	area.FocusedStyle, area.BlurredStyle = style, style
	area.CharLimit, area.MaxHeight, area.MaxWidth = 0, 0, 0 // no limits
	area.KeyMap.InsertNewline = newLineKey
	area.Cursor.SetMode(cursor.CursorStatic)
	area.Focus()
	f := &areaField{area: area}
	f.setText(text)
	return f
}

func (f *areaField) text() string {
	if shown := f.area.Value(); shown != f.givenAsShown {
		return strings.TrimSpace(shown)
	}
	return f.given
}

func (f *areaField) setText(text string) {
	f.area.SetValue(theme.SafeLines(text))
	f.given, f.givenAsShown = text, f.area.Value()
}

func (f *areaField) edit(msg tea.KeyMsg) bool {
	line := f.area.LineInfo()
	isAtTop := f.area.Line() == 0 && line.RowOffset == 0
	isAtBottom := f.area.Line() == f.area.LineCount()-1 && line.RowOffset >= line.Height-1
	if msg.Type == tea.KeyUp && isAtTop || msg.Type == tea.KeyDown && isAtBottom {
		return false
	}
	f.area, _ = f.area.Update(msg)
	return true
}

func (f *areaField) draw(width, height int, focused bool) []string {
	const mostShownBytes = 8 << 10
	switch text := f.area.Value(); {
	case focused:
		f.area.SetWidth(max(width, 2))
		f.area.SetHeight(height)
		_ = f.area.View() // The area scrolls to its cursor only on a message, and only within what it has drawn.
		f.area, _ = f.area.Update(nil)
		return safeInputLines(f.area.View(), width)
	case text == "":
		return []string{layout.Cut(theme.Faint.Paint(f.area.Placeholder), width)}
	default:
		return layout.Abridge(layout.Wrap(theme.Plain, format.Shorten(text, mostShownBytes), width), width, height)
	}
}

var chooseKey = bind("←→", "choose", "left", "right", " ")

// A choiceField has a few words side by side, of which one is chosen.
type choiceField struct {
	words  []string
	chosen int
}

func (f *choiceField) edit(msg tea.KeyMsg) bool {
	runAction(msg, []action{{chooseKey, func(by int) { f.chosen = (f.chosen + by + len(f.words)) % len(f.words) }}})
	return !isVertical(msg)
}

// choiceWidth is the same for all words, so that those of one row stand under those of another.
const choiceWidth = 14

// draw shows only the chosen word if there is no room for all.
func (f *choiceField) draw(width, _ int, focused bool) []string {
	ink, line := theme.Plain, ""
	if focused {
		ink = theme.Brand
	}
	for i, word := range f.words {
		if i == f.chosen {
			line += layout.Fit(ink.Paint("● "+word), choiceWidth)
		} else if f.fits(width) {
			line += layout.Fit(theme.Faint.Paint("○ "+word), choiceWidth)
		}
	}
	return []string{layout.Cut(strings.TrimRight(line, " "), width)}
}

func (f *choiceField) fits(width int) bool { return len(f.words)*choiceWidth <= width }

// click chooses the word at a column of a field of that width.
func (f *choiceField) click(column, width int) {
	if word := column / choiceWidth; column >= 0 && word < len(f.words) && f.fits(width) {
		f.chosen = word
	}
}
