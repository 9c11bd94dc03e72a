package screen

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// pageHelp is what the help says of one page.
type pageHelp struct {
	name  string
	keys  [][]key.Binding // in groups, each of which is a column. Those that work on every page are added to them.
	mouse string          // what the mouse does there, if anything
	terms []term
}

// A term is a word or a mark on the screen.
type term struct{ word, meaning string }

// A helpPage shows the help of the page under it.
type helpPage struct{ *documentPage }

func (a *App) toggleHelp() {
	if _, isOpen := a.top().(helpPage); isOpen {
		a.goBack()
	} else {
		help := a.top().help()
		a.push(helpPage{a.newDocument("help · "+help.name, help.lines)})
	}
}

// figureTerms are for any page that shows a stream's figures.
var figureTerms = []term{
	{"read", "What the network handed over at one instant. It may hold many events, or part of one."},
	{"event", "One message of the protocol. It may hold no token, or many."},
	{"chunk", "An event with text: answer, reasoning or tool call. ×3 is one of three tokens, and ×~3 an estimate."},
	{"TTFT", "Time to first token: from sending the request to the first chunk."},
	{"E2E", "End to end: from sending the request to the last chunk."},
	{"N", "Output tokens, by the usage (server), else by counts in the events (native), else by an estimate (~)."},
	{"decode", "(N−1) / (last − first): how fast text arrives once it has begun."},
	{"TPOT", "Time per output token: the inverse of the decode rate."},
	{"end-to-end", "N / E2E: tokens a second over the whole wait."},
	{"at client", "Timed on arrival. A rate marked \"at server\" is on the server's clock, which shows no buffering."},
	{"gap", "The time between two chunks: what a reader feels."},
	{"ITL", "Inter-token latency. A chunk of k tokens after a gap g gives k samples of g/k."},
	{"p50, p99", "Half of the samples are at most p50, and 99 in 100 at most p99."},
	{"–", "Unknown. It is never zero, and the text report gives the reason."},
}

func (h pageHelp) lines(width int) []string {
	const wordWidth = 12
	everywhere := []key.Binding{withHelp(keys.help, "? F1", "help"), keys.mouse, keys.back, keys.quit}
	groups := append(slices.Clip(h.keys), everywhere)
	lines := append([]string{layout.Rule("Keys", "", width)}, keyTable(groups, width)...)
	lines = append(lines, layout.Wrap(theme.Faint, strings.TrimSpace(h.mouse+" "+selectingText), width)...)
	if len(h.terms) > 0 {
		lines = append(lines, "", layout.Rule("Words", "", width))
	}
	for _, term := range h.terms {
		word := theme.Strong.Paint(layout.Fit(term.word, wordWidth))
		lines = append(lines, layout.Hang(word, theme.Plain, term.meaning, width)...)
	}
	return lines
}

// keyTable sets as many groups side by side as fit, and the rest under them.
func keyTable(groups [][]key.Binding, width int) (lines []string) {
	help := newHelp()
	help.FullSeparator = "   "
	draw := func(count int) []string { return strings.Split(help.FullHelpView(groups[:count]), "\n") }
	for len(groups) > 0 {
		count := len(groups)
		for count > 1 && layout.Width(draw(count)[0]) > width {
			count--
		}
		lines = append(append(lines, draw(count)...), "")
		groups = groups[count:]
	}
	return lines
}
