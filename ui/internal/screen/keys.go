package screen

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// bind makes a binding of the named keys. Footers and the help show it as its label and what it does.
func bind(label, does string, names ...string) key.Binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(label, does))
}

// keys drives the pages, their footers and the help page.
// Where a binding has two directions, the first half of its keys goes back and the second half forward.
var keys = struct {
	pause, seek, seekFar, step, move, page, ends, label, speed, zoom, restart key.Binding
	cycle, length, wait, reset, tools, tour                                   key.Binding
	switchTab, edit, again, browser, cancel, compare, save, open, worst       key.Binding
	search, match, goTo, filter, span, mark, landmark, clean, headers, scroll key.Binding
	list, sortBy, reverse, problems, pick, align                              key.Binding
	copy, summary, mouse, back, help, quit                                    key.Binding
}{
	pause:   bind("space", "pause", " "),
	seek:    bind("←→", "seek", "left", "right"),
	seekFar: bind("shift ←→", "seek far", "shift+left", "shift+right"),
	step:    bind(", .", "step a chunk", ",", "."),
	move:    bind("↑↓", "select", "up", "k", "down", "j"),
	page:    bind("pgup pgdn", "by a screen", "pgup", "pgdown"),
	ends:    bind("g G", "start, end", "g", "home", "G", "end"),
	label:   bind("[ ]", "labels", "[", "]"),
	speed:   bind("- +", "speed", "-", "_", "+", "="),
	zoom:    bind("z Z", "zoom in, out", "Z", "z"),
	restart: bind("r", "restart", "r"),

	cycle:  bind("tab", "next view", "shift+tab", "tab"),
	length: bind("l L", "longer, shorter", "L", "l"),
	wait:   bind("w W", "more, less wait", "W", "w"),
	reset:  bind("0", "as it was", "0"),
	tools:  bind("t", "tools", "t"),
	tour:   bind("T", "tour", "T"),

	switchTab: bind("n p", "next, previous run", "p", "n"),
	edit:      bind("e", "start screen", "e"),
	again:     bind("a", "again", "a"),
	browser:   bind("b", "as a browser", "b"),
	cancel:    bind("x", "cancel", "x"),
	compare:   bind("c", "compare", "c"),
	save:      bind("s", "save", "s"),
	open:      bind("enter", "open", "enter"),
	worst:     bind("w", "worst", "w"),

	search:   bind("/", "search", "/"),
	match:    bind("n N", "next, previous match", "N", "n"),
	goTo:     bind(":", "go to", ":"),
	filter:   bind("f F", "filter the chunks", "F", "f"),
	span:     bind("v", "range", "v"),
	mark:     bind("m", "mark", "m"),
	landmark: bind("{ }", "problems, marks", "{", "}"),
	clean:    bind("t", "clean text", "t"),
	headers:  bind("enter", "headers", "enter"),
	scroll:   bind("J K", "scroll", "K", "J"),

	list:     bind("o", "list", "o"),
	sortBy:   bind("←→", "sort", "left", "<", "right", ">"),
	reverse:  bind("r", "reverse the order", "r"),
	problems: bind("!", "problems", "!"),
	pick:     bind("space", "pick to compare", " "),
	align:    bind("a", "align the starts", "a"),

	copy:    bind("y", "copy", "y"),
	summary: bind("Y", "copy a summary", "Y"),
	mouse:   bind("M", "mouse off, on", "M"),
	back:    bind("esc", "back", "esc"),
	help:    bind("?", "help", "?"),
	quit:    bind("q", "quit", "q"),
}

// withHelp returns a copy of a binding with other words, for a page on which it means something more particular.
func withHelp(binding key.Binding, label, does string) key.Binding {
	binding.SetHelp(label, does)
	return binding
}

// direction is -1 for a key in the first half of a binding, and otherwise 1.
func direction(pressed tea.KeyMsg, binding key.Binding) int {
	if names := binding.Keys(); slices.Contains(names[:len(names)/2], pressed.String()) {
		return -1
	}
	return 1
}

// An action is what a binding does on a page. by is the direction of the key that was pressed.
type action struct {
	key.Binding
	do func(by int)
}

// runAction runs the first action that a message matches. A message that is no key matches none.
func runAction(msg tea.Msg, actions []action) {
	pressed, isKey := msg.(tea.KeyMsg)
	for _, a := range actions {
		if isKey && key.Matches(pressed, a.Binding) {
			a.do(direction(pressed, a.Binding))
			return
		}
	}
}
