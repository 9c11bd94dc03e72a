package screen

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/list"
	"github.com/charmbracelet/bubbles/textarea"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/fixtures"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// The fields of the start page, in the order in which the tab key visits them.
const (
	promptField = iota
	endpointField
	fileField
	menuField
	fieldCount
)

var newLineKey = bind("ctrl+j", "new line", "ctrl+j", "alt+enter")

// A startPage is where one types a prompt, or picks a demo or a file.
type startPage struct {
	staticPage
	app            *App
	focus          int
	prompt         textarea.Model
	endpoint, file textinput.Model
	menu           list.Model
}

// Start shows the start page.
func (a *App) Start() {
	endpointHint := cmp.Or(theme.Safe(a.config.Asker.Default), "such as http://localhost:8080")
	p := &startPage{
		app: a, prompt: newPromptArea(a.lastPrompt.text), menu: newMenu(startChoices()),
		endpoint: newInput(endpointHint, a.lastPrompt.endpoint),
		file:     newInput("a recording, curl trace, log or pcap", ""),
	}
	p.focusOn(promptField)
	a.push(p)
}

func newPromptArea(text string) textarea.Model {
	area, style := textarea.New(), textarea.Style{Placeholder: theme.Faint.Style()}
	area.Placeholder, area.Prompt, area.ShowLineNumbers = "Type a prompt, and press enter", "", false
	area.FocusedStyle, area.BlurredStyle = style, style
	area.CharLimit, area.MaxHeight, area.MaxWidth = 0, 0, 0 // no limits
	area.KeyMap.InsertNewline = newLineKey
	area.Cursor.SetMode(cursor.CursorStatic) // a blinking cursor would redraw an idle screen
	area.SetValue(theme.SafeLines(text))
	return area
}

func newInput(placeholder, value string) textinput.Model {
	input := textinput.New()
	input.Placeholder, input.Prompt, input.PlaceholderStyle = placeholder, "", theme.Faint.Style()
	input.Cursor.SetMode(cursor.CursorStatic)
	input.SetValue(value)
	return input
}

func startChoices() (choices []choice) {
	for _, demo := range fixtures.Demos() {
		choices = append(choices, choice{demo.Name, demo.Caption})
	}
	for _, extension := range []string{"jsonl", "sse", "ndjson", "pcap", "pcapng"} {
		files, _ := filepath.Glob("*." + extension) // the pattern is well formed
		for _, file := range files {
			choices = append(choices, choice{file, "in this folder"})
		}
	}
	return choices
}

func (p *startPage) isTyping() bool { return p.focus != menuField }

func (p *startPage) focusOn(field int) {
	p.focus = (field + fieldCount) % fieldCount
	p.prompt.Blur()
	p.endpoint.Blur()
	p.file.Blur()
	p.menu.SetDelegate(choiceRenderer{focused: p.focus == menuField})
	switch p.focus {
	case promptField:
		p.prompt.Focus()
	case endpointField:
		p.endpoint.Focus()
	case fileField:
		p.file.Focus()
	}
}

// leavesField reports whether an arrow key goes past the edge of the focused field.
func (p *startPage) leavesField(msg tea.KeyMsg) bool {
	up, down := msg.Type == tea.KeyUp, msg.Type == tea.KeyDown
	switch p.focus {
	case promptField:
		line := p.prompt.LineInfo()
		return down && p.prompt.Line() == p.prompt.LineCount()-1 && line.RowOffset >= line.Height-1
	case menuField:
		return up && p.menu.Index() == 0
	}
	return up || down
}

func (p *startPage) update(msg tea.Msg) tea.Cmd {
	pressed, isKey := msg.(tea.KeyMsg)
	switch {
	case isKey && key.Matches(pressed, keys.cycle):
		p.focusOn(p.focus + direction(pressed, keys.cycle))
	case isKey && p.leavesField(pressed):
		p.focusOn(p.focus + direction(pressed, keys.move))
	case isKey && key.Matches(pressed, keys.open):
		p.app.warn(p.submit())
	case p.focus == menuField:
		p.menu, _ = p.menu.Update(msg)
	default: // only the focused one of these acts on the message
		p.prompt, _ = p.prompt.Update(msg)
		p.endpoint, _ = p.endpoint.Update(msg)
		p.file, _ = p.file.Update(msg)
	}
	return nil
}

func (p *startPage) submit() error {
	last := &p.app.lastPrompt
	prompt, endpoint := strings.TrimSpace(p.prompt.Value()), strings.TrimSpace(p.endpoint.Value())
	switch {
	case p.focus == menuField:
		return p.open(selectedName(p.menu))
	case p.focus == fileField:
		return p.open(strings.TrimSpace(p.file.Value()))
	case prompt == "":
		p.focusOn(promptField)
		return errors.New("type a prompt first, or press ↓ for the demos")
	case endpoint == "" && p.app.config.Asker.Default == "":
		p.focusOn(endpointField)
		p.app.notice = "Where should it go? Type the server's address, and press enter."
		return nil
	case endpoint != last.endpoint: // another server has other models
		last.endpoint, last.model = endpoint, ""
	}
	p.app.Ask(client.Call{Prompt: prompt}, prompt)
	return nil
}

func (p *startPage) open(name string) error {
	if name == "" {
		return errors.New("type a file's path first")
	}
	inputs, shown, err := p.app.config.Open(name)
	if err == nil {
		p.app.Inspect(inputs, shown)
	}
	return err
}

func (p *startPage) view(width, height int) []string {
	const labelWidth, narrowestField, tallestPrompt = 12, 4, 6
	fieldWidth := max(width-labelWidth-2, narrowestField)
	p.prompt.SetWidth(fieldWidth)
	p.prompt.SetHeight(clamp(height/8, 1, tallestPrompt))
	p.endpoint.Width, p.file.Width = fieldWidth-1, fieldWidth-1 // the cursor takes one more cell
	field := func(index int, label, view string) []string {
		if index == p.focus {
			label = theme.Brand.Paint("▸ " + label)
		} else {
			label = "  " + label
		}
		return layout.CutLines(layout.Beside([]string{label}, labelWidth, strings.Split(view, "\n")), width)
	}
	title := titleBar(theme.Faint.Paint("A read is not an event, and an event is not a token."), "", width)
	position := theme.Faint.Paint(fmt.Sprintf("%d of %d", p.menu.Index()+1, len(p.menu.Items())))
	top := slices.Concat(
		[]string{title, "", " " + layout.Rule("Ask a server", "", width-2)},
		field(promptField, "Prompt", p.prompt.View()),
		field(endpointField, "Endpoint", p.endpoint.View()),
		[]string{"", " " + layout.Rule("Or replay", position, width-2)},
		field(fileField, "File", p.file.View()),
	)
	bottom := []string{p.footer(width)}
	return pageLines(top, bottom, height, func(rows int) []string { return drawMenu(&p.menu, width, rows) })
}

// footer offers ctrl+c and not q to quit, since in a field q is a letter.
func (p *startPage) footer(width int) string {
	move := withHelp(keys.cycle, "tab ↑↓", "move")
	bindings := []key.Binding{keys.open, move}
	if p.focus == promptField || p.focus == endpointField {
		bindings = []key.Binding{withHelp(keys.open, "enter", "send"), move, newLineKey}
	}
	if p.app.canGoBack() {
		bindings = append(bindings, keys.back)
	}
	return keyLine(width, bindings, bind("ctrl+c", "quit", "ctrl+c"))
}

func (p *startPage) help() pageHelp {
	return pageHelp{name: "start", keys: [][]key.Binding{{keys.open, withHelp(keys.cycle, "tab ↑↓", "move"), newLineKey}}}
}
