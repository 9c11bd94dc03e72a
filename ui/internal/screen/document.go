package screen

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A documentPage is a page of text that scrolls.
type documentPage struct {
	staticPage
	app      *App
	title    string
	content  func(width int) []string
	viewport viewport.Model
}

func (a *App) newDocument(title string, content func(width int) []string) *documentPage {
	return &documentPage{app: a, title: title, content: content, viewport: viewport.New(0, 0)}
}

func (p *documentPage) update(msg tea.Msg) tea.Cmd {
	runAction(msg, []action{{keys.ends, func(by int) { p.viewport.SetYOffset(by * p.viewport.TotalLineCount()) }}})
	p.viewport, _ = p.viewport.Update(msg)
	return nil
}

func (p *documentPage) view(width, height int) []string {
	const titleAndFooter, narrowestContent = 2, 20
	p.viewport.Height = max(1, height-titleAndFooter)
	if p.viewport.Width != width { // setting the content measures all of it, so it is done only after a resize
		p.viewport.Width = width
		p.viewport.SetContent(strings.Join(layout.Indent(" ", p.content(max(width-2, narrowestContent))), "\n"))
	}
	bindings, position := []key.Binding{withHelp(keys.move, "↑↓", "scroll")}, ""
	if p.app.canGoBack() {
		bindings = append(bindings, keys.back)
	}
	if below := p.viewport.TotalLineCount() - p.viewport.YOffset - p.viewport.Height; below > 0 {
		position = theme.Faint.Paint(fmt.Sprintf("↓ %d more lines", below))
	}
	top, bottom := []string{titleBar(p.title, position, width)}, []string{footer(width, bindings...)}
	return pageLines(top, bottom, height, func(int) []string { return strings.Split(p.viewport.View(), "\n") })
}

func (p *documentPage) help() pageHelp {
	scrolling := []key.Binding{withHelp(keys.move, "↑↓", "scroll"), keys.page, keys.ends}
	return pageHelp{name: p.title, keys: [][]key.Binding{scrolling}, terms: figureTerms}
}
