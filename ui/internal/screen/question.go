package screen

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A question is a line at the bottom of a page in which the user types, such as a search or a file's name.
type question struct {
	input textinput.Model
	keys  []key.Binding // for the footer

	// answered is called on enter. If it fails, the question stays open with its text, to be corrected.
	answered func(text string) error

	// The rest may be nil.
	remark    func() string // goes at the right end of the line
	changed   func(text string)
	tabbed    func()
	cancelled func()
}

// A questioner is embedded in a page that asks questions.
type questioner struct {
	question *question // nil unless the user is typing at the bottom
}

func (page *questioner) isTyping() bool { return page.question != nil }

// ask opens a question. does says what enter does, and example is shown while nothing has been typed.
func (page *questioner) ask(label, text, example, does string, answered func(string) error) *question {
	const maxLength = 1000
	input := textinput.New()
	input.Prompt, input.Placeholder, input.CharLimit = " "+label, example, maxLength
	input.PromptStyle, input.PlaceholderStyle = theme.Brand.Style(), theme.Faint.Style()
	input.Cursor.SetMode(cursor.CursorStatic) // blinking would need frames while nothing changes
	input.SetValue(text)
	input.Focus()
	page.question = &question{input: input, keys: []key.Binding{withHelp(keys.open, "enter", does)}, answered: answered}
	return page.question
}

// typeAnswer returns the error of an answer that is refused.
func (page *questioner) typeAnswer(pressed tea.KeyMsg) error {
	q := page.question
	switch before := q.input.Value(); {
	case pressed.Type == tea.KeyEnter:
		if err := q.answered(before); err != nil {
			return err
		}
		page.question = nil
	case pressed.Type == tea.KeyTab && q.tabbed != nil:
		q.tabbed()
	default:
		if q.input, _ = q.input.Update(pressed); q.changed != nil && q.input.Value() != before {
			q.changed(q.input.Value())
		}
	}
	return nil
}

func (page *questioner) cancelQuestion() {
	if q := page.question; q != nil && q.cancelled != nil {
		q.cancelled()
	}
	page.question = nil
}

func (q *question) line(width int) string {
	const leastInput, cursorAndSpace = 16, 2
	room, remark := width-layout.Width(q.input.Prompt)-cursorAndSpace, ""
	if q.remark != nil && room-layout.Width(q.remark()) > leastInput {
		remark = q.remark() + " "
	}
	if inputWidth := max(1, room-layout.Width(remark)); inputWidth != q.input.Width {
		q.input.Width = inputWidth
		q.input.SetCursor(q.input.Position()) // which scrolls the text to the new width
	}
	return layout.Spread(q.input.View(), remark, width)
}

func (q *question) footer(width int) string {
	return keyLine(width, q.keys, withHelp(keys.back, "esc", "cancel"), withHelp(keys.help, "F1", "help"))
}
