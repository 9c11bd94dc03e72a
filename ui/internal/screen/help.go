package screen

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A helpPage lists the keys, and defines the words on the screen.
type helpPage struct{ *documentPage }

func (a *App) toggleHelp() {
	if _, isOpen := a.top().(helpPage); isOpen {
		a.goBack()
	} else {
		a.push(helpPage{a.newDocument("help", helpText)})
	}
}

var glossary = []struct{ word, meaning string }{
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
	const wordWidth = 12
	lines := append([]string{layout.Rule("Keys", "", width)}, keyTable(width)...)
	lines = append(lines, layout.Rule("Figures", "", width))
	for _, term := range glossary {
		word := theme.Strong.Paint(layout.Fit(term.word, wordWidth))
		lines = append(lines, layout.Hang(word, theme.Plain, term.meaning, width)...)
	}
	return lines
}

// keyTable has three columns of keys, or one if those do not fit.
func keyTable(width int) []string {
	playback := []key.Binding{
		keys.pause, keys.seek, keys.seekFar, keys.step, withHelp(keys.label, "[ ]", "label or long gap"),
		keys.ends, keys.speed, keys.zoom, keys.restart,
	}
	viewing := []key.Binding{
		keys.move, keys.page, viewKeys(), keys.cycle, keys.length, keys.wait, keys.reset,
		withHelp(keys.tools, "t", "other tools"), keys.back,
	}
	session := []key.Binding{
		keys.switchTab, keys.edit, withHelp(keys.again, "a", "send again"), keys.browser, keys.cancel, keys.compare,
		keys.save, keys.open, withHelp(keys.worst, "w", "worst in load"), keys.quit,
	}
	help := newHelp()
	help.FullSeparator = "  "
	table := strings.Split(help.FullHelpView([][]key.Binding{playback, viewing, session}), "\n")
	if layout.Width(table[0]) > width {
		return strings.Split(help.FullHelpView([][]key.Binding{slices.Concat(playback, viewing, session)}), "\n")
	}
	return table
}
