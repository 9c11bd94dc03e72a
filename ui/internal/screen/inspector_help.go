package screen

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
)

const inspectorMouse = "Click the timeline, a chunk, a word, a finding or a view's name. Drag to select a range. " +
	"The wheel scrolls a list, and zooms the timeline; with shift it moves along it."

func (in *inspector) help() pageHelp {
	view := views[in.viewIndex]
	var own []key.Binding
	for _, action := range in.viewActions() {
		own = append(own, action.Binding)
	}
	everyView := []key.Binding{keys.search, keys.match, withHelp(keys.copy, "y", "copy what is in view"), keys.summary}
	runs := []key.Binding{viewKeys(), keys.cycle, keys.switchTab, keys.list, keys.compare, keys.save}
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
