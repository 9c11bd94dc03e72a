package screen

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/panel"
)

func newLiveView() view {
	return view{
		name: "Live", draw: fromScene(panel.LiveView), list: panel.ChunksPanel,
		footer: []key.Binding{
			keys.seek, keys.move, keys.search, keys.span, keys.mark, withHelp(keys.filter, "f", "filter"), keys.goTo,
			keys.copy, keys.save, keys.label, keys.landmark, keys.zoom, keys.speed,
		},
		copied: (*inspector).selectionOrReply, actions: (*inspector).liveActions,
		terms: slices.Concat(timelineTerms, figureTerms),
	}
}

func (in *inspector) liveActions() []action {
	t := in.tab()
	return []action{{keys.filter, func(by int) { t.filter = t.events.NextFilter(t.filter, by) }}}
}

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
