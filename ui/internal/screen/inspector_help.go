package screen

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
)

var timelineTerms = []term{
	{"│ ░ ▒ ▓", "More and more chunks in one column of the timeline; its legend has the numbers. ▓ is a burst."},
	{"█", "At least a quarter of the column's chunks hold several tokens. Zoom in to see the rest."},
	{"○ ╷ · ✗", "An empty reasoning event, another event with no text, the wait for the first token, and an error."},
	{"gaps", "The longest gap that ended in each column. A bar topped with ↑ is off the scale."},
	{"! ▲ • ◆", "A problem, the selection or the playhead, a match, and your own mark."},
	{"├─┤", "A range. Its tokens are those that came after its first event, and its rate is those over its time."},
	{"dimmed", "Not played yet. The cards are figures so far; the verdict and the rest are for the whole file."},
	{"labelled", "A multi-token chunk, empty reasoning, an error, or an event in the same read (↳) as the one before."},
	{"long gap", "Over four times the stream's usual gap."},
}

var textTerms = []term{
	{"╷ │ ┃", "The start of a chunk, after a usual gap, one over twice that, and one over four times that."},
	{"estimate", "The count of OpenAI's tokenizer, which may not be the model's."},
}

var wireTerms = []term{
	{"↵ ␍", "The event's own line feed and carriage return. Other line breaks are only indentation."},
	{"hops", "The proxies that the response's headers show."},
	{"clock", "Where the times come from."},
	{"unexplained", "The part of the wait that neither the connection nor the server's own timings account for."},
}

const inspectorMouse = "Click the timeline, a chunk, a word, a finding or a view's name. Drag to select a range. " +
	"The wheel scrolls a list, and zooms the timeline; with shift it moves along it."

func (in *inspector) help() pageHelp {
	view := views[in.viewIndex]
	var own []key.Binding
	for _, action := range in.viewActions() {
		own = append(own, action.Binding)
	}
	everyView := []key.Binding{keys.search, keys.match, withHelp(keys.copy, "y", "copy what is in view")}
	runs := []key.Binding{viewKeys(), keys.cycle, keys.switchTab, keys.compare, keys.save}
	asking := []key.Binding{keys.edit, withHelp(keys.again, "a", "ask again"), keys.browser, keys.cancel}
	if in.viewIndex == requestView {
		const mouse = "Click a part to fold or unfold it. The wheel scrolls."
		return pageHelp{name: view.name, keys: [][]key.Binding{own, everyView, runs, asking}, mouse: mouse}
	}
	finding := []key.Binding{
		withHelp(keys.goTo, ":", "go to a time, #event"), withHelp(keys.span, "v", "start, end a range"),
		withHelp(keys.mark, "m", "mark with a note"), keys.landmark, withHelp(keys.label, "[ ]", "labels, long gaps"),
	}
	playback := []key.Binding{keys.pause, keys.restart, keys.seek, keys.seekFar, keys.speed, keys.zoom}
	for _, shared := range []key.Binding{keys.move, keys.step, keys.page, keys.ends} {
		if !slices.ContainsFunc(own, func(b key.Binding) bool { return b.Help().Key == shared.Help().Key }) {
			own = append(own, shared)
		}
	}
	groups := [][]key.Binding{append(everyView, finding...), own, playback, runs, asking}
	return pageHelp{name: view.name, keys: groups, mouse: inspectorMouse, terms: view.terms}
}
