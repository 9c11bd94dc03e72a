package screen

import (
	"io"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/list"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A choice is one line of a menu.
type choice struct{ name, about string }

func (c choice) FilterValue() string { return c.name }

// A choiceRenderer draws each choice on one line, and marks the selected one with a glyph.
type choiceRenderer struct{ focused bool }

func (choiceRenderer) Height() int                         { return 1 }
func (choiceRenderer) Spacing() int                        { return 0 }
func (choiceRenderer) Update(tea.Msg, *list.Model) tea.Cmd { return nil }

func (r choiceRenderer) Render(w io.Writer, menu list.Model, index int, item list.Item) {
	const nameWidth = 17
	c, _ := item.(choice)
	name := theme.Safe(c.name)
	line := "  " + layout.Fit(name, max(nameWidth, layout.Width(name)+1))
	if index == menu.Index() && r.focused {
		line = theme.Brand.Paint("▸" + line[1:])
	}
	_, _ = io.WriteString(w, layout.Fit(line+theme.Faint.Paint(c.about), menu.Width())) // w is in memory
}

func newMenu(choices []choice) list.Model {
	items := make([]list.Item, len(choices))
	for i, c := range choices {
		items[i] = c
	}
	menu := list.New(items, choiceRenderer{focused: true}, 0, 0)
	menu.SetShowTitle(false)
	menu.SetShowStatusBar(false)
	menu.SetShowHelp(false)
	menu.SetShowPagination(false)
	menu.SetFilteringEnabled(false)
	menu.DisableQuitKeybindings()
	return menu
}

func drawMenu(menu *list.Model, width, height int) []string {
	menu.SetSize(max(width, 1), max(height, 1))
	return strings.Split(menu.View(), "\n")
}

func selectedName(menu list.Model) string { return menu.SelectedItem().FilterValue() }

// A modelPicker is the page that asks which of the server's models to use.
type modelPicker struct {
	staticPage
	app  *App
	menu list.Model
}

func newModelPicker(a *App, models []string) *modelPicker {
	choices := make([]choice, len(models))
	for i, model := range models {
		choices[i].name = model
	}
	return &modelPicker{app: a, menu: newMenu(choices)}
}

func (p *modelPicker) update(msg tea.Msg) tea.Cmd {
	runAction(msg, []action{{keys.open, func(int) {
		p.app.lastPrompt.model = selectedName(p.menu)
		p.app.Ask(p.app.lastPrompt.call, p.app.lastPrompt.text)
	}}})
	p.menu, _ = p.menu.Update(msg)
	return nil
}

func (p *modelPicker) view(width, height int) []string {
	top := []string{titleBar("The server has several models. Which one?", "", width), ""}
	bottom := []string{footer(width, keys.move, withHelp(keys.open, "enter", "send"), keys.back)}
	return pageLines(top, bottom, height, func(rows int) []string { return drawMenu(&p.menu, width, rows) })
}

func (p *modelPicker) help() pageHelp {
	return pageHelp{name: "models", keys: [][]key.Binding{{keys.move, withHelp(keys.open, "enter", "send"), keys.back}}}
}
