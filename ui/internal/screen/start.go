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

// The fields of the start screen, in the order of tab.
const (
	promptField = iota
	endpointField
	fileField
	menuField
	startFields
)

var newLine = bind("ctrl+j", "new line", "ctrl+j", "alt+enter")

// A start is the page on which one types a prompt, or picks a demo or a file.
type start struct {
	still
	app            *App
	focus          int
	prompt         textarea.Model
	endpoint, file textinput.Model
	menu           list.Model
}

// Start shows the start screen.
func (a *App) Start() {
	asker := a.config.Asker
	s := &start{
		app: a, prompt: textarea.New(), menu: newMenu(startChoices()),
		endpoint: newInput(cmp.Or(theme.Safe(asker.Default), "such as http://localhost:8080"), asker.endpoint),
		file:     newInput("a recording, curl trace, log or pcap", ""),
	}
	s.prompt.Placeholder, s.prompt.Prompt, s.prompt.ShowLineNumbers, s.prompt.CharLimit = "Type a prompt, and press enter", "", false, 0
	look := textarea.Style{Placeholder: theme.Faint.Style()}
	s.prompt.FocusedStyle, s.prompt.BlurredStyle, s.prompt.MaxHeight, s.prompt.MaxWidth = look, look, 0, 0
	s.prompt.KeyMap.InsertNewline = newLine
	s.prompt.Cursor.SetMode(cursor.CursorStatic) // a blinking one would redraw an idle screen
	s.prompt.SetValue(theme.SafeLines(asker.prompt))
	s.focusOn(promptField)
	a.push(s)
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

func (s *start) typing() bool { return s.focus != menuField }

func (s *start) focusOn(field int) {
	s.focus = (field + startFields) % startFields
	s.prompt.Blur()
	s.endpoint.Blur()
	s.file.Blur()
	s.menu.SetDelegate(oneLine{s.focus == menuField})
	switch s.focus {
	case promptField:
		s.prompt.Focus()
	case endpointField:
		s.endpoint.Focus()
	case fileField:
		s.file.Focus()
	}
}

// leaves reports whether an arrow key goes past the edge of the focused field.
func (s *start) leaves(msg tea.KeyMsg) bool {
	up, down := msg.Type == tea.KeyUp, msg.Type == tea.KeyDown
	switch s.focus {
	case promptField:
		line := s.prompt.LineInfo()
		return down && s.prompt.Line() == s.prompt.LineCount()-1 && line.RowOffset >= line.Height-1
	case menuField:
		return up && s.menu.Index() == 0
	}
	return up || down
}

func (s *start) press(msg tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(msg, keys.cycle):
		s.focusOn(s.focus + direction(msg.String(), keys.cycle))
	case s.leaves(msg):
		s.focusOn(s.focus + direction(msg.String(), keys.move))
	case key.Matches(msg, keys.open):
		s.app.warn(s.submit())
	case s.focus == menuField:
		s.menu, _ = s.menu.Update(msg)
	default: // only the focused one of these takes the key
		s.prompt, _ = s.prompt.Update(msg)
		s.endpoint, _ = s.endpoint.Update(msg)
		s.file, _ = s.file.Update(msg)
	}
	return nil
}

func (s *start) submit() error {
	asker := &s.app.config.Asker
	prompt, endpoint := strings.TrimSpace(s.prompt.Value()), strings.TrimSpace(s.endpoint.Value())
	switch {
	case s.focus == menuField:
		return s.open(chosen(s.menu))
	case s.focus == fileField:
		return s.open(strings.TrimSpace(s.file.Value()))
	case prompt == "":
		s.focusOn(promptField)
		return errors.New("type a prompt first, or press ↓ for the demos")
	case endpoint == "" && asker.Default == "":
		s.focusOn(endpointField)
		s.app.notice = "Where should it go? Type the server's address, and press enter."
		return nil
	case endpoint != asker.endpoint:
		asker.endpoint, asker.model = endpoint, ""
	}
	s.app.Ask(client.Call{Prompt: prompt}, prompt)
	return nil
}

func (s *start) open(name string) error {
	if name == "" {
		return errors.New("type a file's path first")
	}
	sources, first, err := s.app.config.Open(name)
	if err == nil {
		s.app.Inspect(sources, first)
	}
	return err
}

func (s *start) view(width, height int) []string {
	const names = 12
	inner := max(width-names-2, 4)
	s.prompt.SetWidth(inner)
	s.prompt.SetHeight(max(1, min(height/8, 6)))
	s.endpoint.Width, s.file.Width = inner-1, inner-1
	field := func(index int, name, view string) []string {
		if name = "  " + name; index == s.focus {
			name = theme.Brand.Paint("▸" + name[1:])
		}
		return layout.Beside([]string{name}, names, strings.Split(view, "\n"))
	}
	lines := slices.Concat(
		[]string{titleBar(theme.Faint.Paint("A read is not an event, and an event is not a token."), "", width), "", " " + layout.Rule("Ask a server", "", width-2)},
		field(promptField, "Prompt", s.prompt.View()), field(endpointField, "Endpoint", s.endpoint.View()),
		[]string{"", " " + layout.Rule("Or replay", theme.Faint.Paint(fmt.Sprintf("%d of %d", s.menu.Index()+1, len(s.menu.Items()))), width-2)},
		field(fileField, "File", s.file.View()),
	)
	bindings := []key.Binding{keys.open, saying(keys.cycle, "tab ↑↓", "move")}
	if s.focus < fileField {
		bindings = append(bindings, newLine)
		bindings[0] = saying(keys.open, "enter", "send")
	}
	if len(s.app.pages) > 1 {
		bindings = append(bindings, keys.back)
	}
	return framed(lines, drawMenu(&s.menu, width, height-len(lines)-1), []string{keyLine(width, bindings, bind("ctrl+c", "quit", "ctrl+c"))}, height)
}
