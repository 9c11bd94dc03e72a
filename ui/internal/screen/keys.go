package screen

import (
	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

func bind(shown, does string, names ...string) key.Binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(shown, does))
}

// keys drives the pages, their footers and the help page.
// Where a binding has two directions, the first half of its keys goes back and the second half forward.
var keys = struct {
	pause, seek, leap, step, move, page, ends, label, speed, zoom, restart key.Binding
	view, cycle, length, wait, asWas, tools                                key.Binding
	run, edit, again, browser, cancel, compare, save, open, worst          key.Binding
	back, help, quit                                                       key.Binding
}{
	pause:   bind("space", "pause", " "),
	seek:    bind("←→", "seek", "left", "right"),
	leap:    bind("shift ←→", "seek far", "shift+left", "shift+right"),
	step:    bind(", .", "step a chunk", ",", "."),
	move:    bind("↑↓", "select", "up", "k", "down", "j"),
	page:    bind("pgup pgdn", "select far", "pgup", "pgdown"),
	ends:    bind("g G", "start, end", "g", "home", "G", "end"),
	label:   bind("[ ]", "labels", "[", "]"),
	speed:   bind("- +", "speed", "-", "_", "+", "="),
	zoom:    bind("z Z", "zoom in, out", "Z", "z"),
	restart: bind("r", "restart", "r"),

	view:   bind("1-5", "view", "1", "2", "3", "4", "5"),
	cycle:  bind("tab", "next view", "shift+tab", "tab"),
	length: bind("l L", "longer, shorter", "L", "l"),
	wait:   bind("w W", "more, less wait", "W", "w"),
	asWas:  bind("0", "as it was", "0"),
	tools:  bind("t", "tools", "t"),

	run:     bind("n p", "next, previous", "p", "n"),
	edit:    bind("e", "start screen", "e", "esc"),
	again:   bind("a", "again", "a"),
	browser: bind("b", "as a browser", "b"),
	cancel:  bind("x", "cancel", "x"),
	compare: bind("c", "compare", "c"),
	save:    bind("s", "save", "s"),
	open:    bind("enter", "open", "enter"),
	worst:   bind("w", "worst", "w"),

	back: bind("esc", "back", "esc"),
	help: bind("?", "help", "?"),
	quit: bind("q", "quit", "q"),
}

// direction is -1 or 1 for a key of a binding with two directions.
func direction(pressed string, binding key.Binding) int {
	names := binding.Keys()
	for _, name := range names[:len(names)/2] {
		if name == pressed {
			return -1
		}
	}
	return 1
}

// saying is a binding under other words.
func saying(binding key.Binding, shown, does string) key.Binding {
	binding.SetHelp(shown, does)
	return binding
}

func newHelp() help.Model {
	h := help.New()
	h.ShortSeparator = "  "
	h.Styles = help.Styles{ShortDesc: theme.Faint.Style(), FullDesc: theme.Faint.Style(), ShortKey: theme.Strong.Style(), FullKey: theme.Strong.Style()}
	return h
}

// footer shows as many of the bindings as fit before help and quit.
func footer(width int, bindings ...key.Binding) string {
	return keyLine(width, bindings, keys.help, keys.quit)
}

func keyLine(width int, optional []key.Binding, always ...key.Binding) string {
	size := func(b key.Binding) int { return layout.Width(b.Help().Key+b.Help().Desc) + 3 }
	for _, binding := range always {
		width -= size(binding)
	}
	var shown []key.Binding
	for _, binding := range optional {
		if width -= size(binding); width >= -1 {
			shown = append(shown, binding)
		}
	}
	return " " + newHelp().ShortHelpView(append(shown, always...))
}
