package screen

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/panel"
)

func newTextView() view {
	return view{
		name: "Text", draw: fromScene(panel.TextView), list: panel.ReplyPanel,
		footer: []key.Binding{keys.move, keys.search, keys.clean, keys.copy, keys.step, keys.page, keys.span},
		copied: (*inspector).rangeOrReply, actions: (*inspector).textActions,
		terms: slices.Concat(textTerms, figureTerms),
	}
}

func (in *inspector) textActions() []action {
	moveByLine := func(by int) {
		a := in.onScreen()
		if reply, isShown := a.body.PanelNamed(panel.ReplyPanel); isShown {
			in.tab().selectPlace(a.scene.RowsAway(reply, by))
		}
	}
	return []action{
		{withHelp(keys.move, "↑↓", "by a line"), moveByLine},
		{keys.clean, func(int) { in.cleanText = !in.cleanText }},
	}
}

var textTerms = []term{
	{"╷ │ ┃", "The start of a chunk, after a usual gap, one over twice that, and one over four times that."},
	{"estimate", "The count of OpenAI's tokenizer, which may not be the model's."},
}
