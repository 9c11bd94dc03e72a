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

// oneLine draws choices a line each, and marks the selected one with a glyph.
type oneLine struct{ focused bool }

func (oneLine) Height() int                         { return 1 }
func (oneLine) Spacing() int                        { return 0 }
func (oneLine) Update(tea.Msg, *list.Model) tea.Cmd { return nil }

func (d oneLine) Render(w io.Writer, menu list.Model, index int, item list.Item) {
	const nameWidth = 17
	c, _ := item.(choice)
	name := theme.Safe(c.name)
	line := "  " + layout.Fit(name, max(nameWidth, layout.Width(name)+1))
	if index == menu.Index() && d.focused {
		line = theme.Brand.Paint("▸" + line[1:])
	}
	_, _ = io.WriteString(w, layout.Fit(line+theme.Faint.Paint(c.about), menu.Width())) // the list writes to memory
}

func newMenu(choices []choice) list.Model {
	items := make([]list.Item, len(choices))
	for i, c := range choices {
		items[i] = c
	}
	menu := list.New(items, oneLine{true}, 0, 0)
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

func chosen(menu list.Model) string { return menu.SelectedItem().FilterValue() }

// A picker asks which of the server's models to use.
type picker struct {
	still
	app  *App
	menu list.Model
}

func newPicker(a *App, models []string) *picker {
	choices := make([]choice, len(models))
	for i, model := range models {
		choices[i].name = model
	}
	return &picker{app: a, menu: newMenu(choices)}
}

func (p *picker) press(msg tea.KeyMsg) tea.Cmd {
	if asker := &p.app.config.Asker; key.Matches(msg, keys.open) {
		asker.model = chosen(p.menu)
		p.app.Ask(asker.call, asker.prompt)
	}
	p.menu, _ = p.menu.Update(msg)
	return nil
}

func (p *picker) view(width, height int) []string {
	return framed([]string{titleBar("The server has several models. Which one?", "", width), ""}, drawMenu(&p.menu, width, height-3),
		[]string{footer(width, keys.move, saying(keys.open, "enter", "send"), keys.back)}, height)
}
