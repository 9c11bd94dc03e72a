package screen

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/list"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A choice is one line of a menu.
type choice struct {
	name, about string
	pick        func()
}

func (c choice) FilterValue() string { return c.name }

// A choiceRenderer draws each choice on one line, and marks the selected one with a glyph.
type choiceRenderer struct {
	focused   bool
	nameWidth int
}

func (choiceRenderer) Height() int                         { return 1 }
func (choiceRenderer) Spacing() int                        { return 0 }
func (choiceRenderer) Update(tea.Msg, *list.Model) tea.Cmd { return nil }

func (r choiceRenderer) Render(w io.Writer, m list.Model, index int, item list.Item) {
	c, _ := item.(choice)
	name := theme.Safe(c.name)
	line := "  " + layout.Fit(name, max(r.nameWidth, layout.Width(name)))
	if index == m.Index() && r.focused {
		line = theme.Brand.Paint("▸" + line[1:])
	}
	if c.about != "" {
		line += "  " + theme.Faint.Paint(theme.Safe(c.about))
	}
	_, _ = io.WriteString(w, layout.Cut(strings.TrimRight(line, " "), m.Width()-1)) // w is in memory
}

// A menu is a list of choices, which is shown a page at a time.
type menu struct {
	list.Model
	longestName int
}

func newMenu(choices []choice) *menu {
	m, items := &menu{}, make([]list.Item, len(choices))
	for i, c := range choices {
		items[i], m.longestName = c, max(m.longestName, layout.Width(c.name))
	}
	m.Model = list.New(items, choiceRenderer{}, 0, 0)
	m.SetShowTitle(false)
	m.SetShowStatusBar(false)
	m.SetShowHelp(false)
	m.SetShowPagination(false)
	m.SetFilteringEnabled(false)
	m.DisableQuitKeybindings()
	return m
}

func (m *menu) draw(width, height int, focused bool) []string {
	if len(m.Items()) == 0 || height < 1 {
		return nil
	}
	m.SetDelegate(choiceRenderer{focused, min(m.longestName, width/2)})
	m.SetSize(max(width, 1), height)
	return strings.Split(m.View(), "\n")
}

// position says which choice is selected, of how many.
func (m *menu) position() string {
	return theme.Faint.Paint(fmt.Sprintf("%d of %d", min(m.Index()+1, len(m.Items())), len(m.Items())))
}

func (m *menu) pickSelected() {
	if c, ok := m.SelectedItem().(choice); ok {
		c.pick()
	}
}

// handle takes a key, or the mouse over a menu whose first line is on the screen's row top. A click picks a choice.
func (m *menu) handle(msg tea.Msg, top int) {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		if key.Matches(msg, keys.open) {
			m.pickSelected()
		} else {
			m.Model, _ = m.Update(msg)
		}
	case tea.MouseMsg:
		first, end := m.Paginator.GetSliceBounds(len(m.Items()))
		switch index := first + msg.Y - top; {
		case msg.Button == tea.MouseButtonWheelUp:
			m.CursorUp()
		case msg.Button == tea.MouseButtonWheelDown:
			m.CursorDown()
		case isClick(msg) && first <= index && index < end:
			m.Select(index)
			m.pickSelected()
		}
	}
}

// A menuPage asks the user to pick one of some choices. It is left as soon as one is picked.
type menuPage struct {
	staticPage
	title string
	pick  key.Binding
	menu  *menu
}

// menuTop is the row of a menuPage's first choice.
const menuTop = 2

// pushMenu shows a menuPage. verb says what picking a choice does.
func (a *App) pushMenu(title, verb string, choices []choice) {
	leaving := make([]choice, len(choices))
	for i, c := range choices {
		leaving[i] = choice{c.name, c.about, func() {
			a.goBack()
			c.pick()
		}}
	}
	a.push(&menuPage{title: title, pick: withHelp(keys.open, "enter", verb), menu: newMenu(leaving)})
}

func (p *menuPage) update(msg tea.Msg) tea.Cmd {
	p.menu.handle(msg, menuTop)
	return nil
}

func (p *menuPage) view(width, height int) []string {
	top := layout.Fill([]string{titleBar(p.title, p.menu.position(), width)}, menuTop)
	bottom := []string{footer(width, keys.move, p.pick, keys.back)}
	return pageLines(top, bottom, height, func(rows int) []string { return p.menu.draw(width, rows, true) })
}

func (p *menuPage) help() pageHelp {
	return pageHelp{name: "menu", keys: [][]key.Binding{
		{keys.move, keys.page, keys.ends, p.pick},
		{withHelp(p.pick, "click", p.pick.Help().Desc), withHelp(keys.move, "wheel", "select")},
	}}
}
