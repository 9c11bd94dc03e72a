package screen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe/study"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// still gives a page that never moves its part of the page interface.
type still struct{}

func (still) advance(time.Time) tea.Cmd { return nil }
func (still) moving() bool              { return false }

// A document is a page of text that scrolls.
type document struct {
	still
	app      *App
	title    string
	content  func(width int) []string
	viewport viewport.Model
}

func (a *App) read(title string, content func(width int) []string) {
	a.push(&document{app: a, title: title, content: content, viewport: viewport.New(0, 0)})
}

// Compare shows two streams side by side.
func (a *App) Compare(c study.Comparison, names [2]string) {
	a.read("compare", func(width int) []string { return panel.Comparison(c, names, width) })
}

func (d *document) press(msg tea.KeyMsg) tea.Cmd {
	act(msg, []action{{keys.ends, func(by int) { d.viewport.SetYOffset(by * d.viewport.TotalLineCount()) }}})
	d.viewport, _ = d.viewport.Update(msg)
	return nil
}

func (d *document) view(width, height int) []string {
	if d.viewport.Height = max(1, height-2); d.viewport.Width != width {
		d.viewport.Width = width
		d.viewport.SetContent(strings.Join(layout.Indent(" ", d.content(max(width-2, 20))), "\n"))
	}
	bindings, position := []key.Binding{saying(keys.move, "↑↓", "scroll")}, ""
	if len(d.app.pages) > 1 {
		bindings = append(bindings, keys.back)
	}
	if !d.viewport.AtBottom() {
		position = theme.Faint.Paint(fmt.Sprintf("↓ %d more lines", d.viewport.TotalLineCount()-d.viewport.YOffset-d.viewport.Height))
	}
	return framed([]string{titleBar(d.title, position, width)}, strings.Split(d.viewport.View(), "\n"), []string{footer(width, bindings...)}, height)
}

const helpTitle = "help"

func (a *App) toggleHelp() {
	if d, ok := a.top().(*document); ok && d.title == helpTitle {
		a.pop()
		return
	}
	a.read(helpTitle, helpText)
}

var glossary = [][2]string{
	{"read", "What the network handed over at one instant. It may hold many events, or part of one."},
	{"chunk", "One event of the protocol. It may hold no token, or many (×3; ×~3 if estimated)."},
	{"TTFT", "From sending the request to the first event with text: answer, reasoning or tool call."},
	{"E2E", "From sending the request to the last event with text."},
	{"N", "Output tokens, by the server's usage, else the stream's own counts (native), else tiktoken (~)."},
	{"decode", "(N−1) / (last − first): how fast text arrives once it has begun. TPOT is its inverse."},
	{"end-to-end", "N / E2E: tokens a second over the whole wait. Both rates are taken at the client."},
	{"gap", "The time between two chunks with text: what a reader feels."},
	{"ITL", "The time per token. A chunk of k tokens after a gap g gives k samples of g/k."},
	{"marks", "· waiting  │ token  █ multi-token  ○ empty reasoning  ╷ other event  ✗ error  ! finding  ▲ selection"},
	{"–", "Unknown. It is never zero, and the text report gives the reason."},
}

func helpText(width int) []string {
	groups := [][]key.Binding{
		{keys.pause, keys.seek, keys.leap, keys.step, saying(keys.label, "[ ]", "label or long gap"), keys.ends, keys.speed, keys.zoom, keys.restart},
		{keys.move, keys.page, keys.view, keys.cycle, keys.length, keys.wait, keys.asWas, saying(keys.tools, "t", "other tools"), keys.back},
		{keys.run, keys.edit, saying(keys.again, "a", "send again"), keys.browser, keys.cancel, keys.compare, keys.save, keys.open, saying(keys.worst, "w", "worst in load"), keys.quit},
	}
	h := newHelp()
	h.FullSeparator = "  "
	table := h.FullHelpView(groups)
	if first, _, _ := strings.Cut(table, "\n"); layout.Width(first) > width {
		table = h.FullHelpView([][]key.Binding{slices.Concat(groups...)})
	}
	lines := slices.Concat([]string{layout.Rule("Keys", "", width)}, strings.Split(table, "\n"), []string{layout.Rule("Figures", "", width)})
	for _, entry := range glossary {
		lines = append(lines, layout.Hang(theme.Strong.Paint(layout.Fit(entry[0], 12)), theme.Plain, entry[1], width)...)
	}
	return lines
}
