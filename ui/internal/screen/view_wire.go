package screen

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

func newWireView() view {
	return view{
		name: "Wire", draw: (*inspector).drawWire, list: panel.ReadsPanel,
		footer: []key.Binding{keys.move, keys.scroll, keys.headers, keys.copy, keys.search, keys.goTo, keys.label},
		copied: (*inspector).eventOrHeaders, actions: (*inspector).wireActions,
		terms: slices.Concat(wireTerms, figureTerms),
	}
}

func (in *inspector) drawWire(s panel.Scene, width, height int) *layout.Frame {
	state := in.wire
	if search := &in.tab().search; search.shownScope() == index.InRaw {
		state.Query = search.query
	}
	return panel.WireView(s, state, width, height)
}

func (in *inspector) wireActions() []action {
	scroll := func(by int) {
		name, a := panel.EventPanel, in.onScreen()
		if in.wire.ShowsHeaders {
			name = panel.HeadersPanel
		}
		if scrolled, isShown := a.body.PanelNamed(name); isShown {
			in.wire.Scroll(a.scene, scrolled, by*wheelRows)
		}
	}
	return []action{
		{withHelp(keys.scroll, "J K", "scroll the event"), scroll},
		{withHelp(keys.headers, "enter", "headers, event"), func(int) { in.wire.ShowsHeaders = !in.wire.ShowsHeaders }},
	}
}

var wireTerms = []term{
	{"↵ ␍", "The event's own line feed and carriage return. Other line breaks are only indentation."},
	{"hops", "The proxies that the response's headers show."},
	{"clock", "Where the times come from."},
	{"unexplained", "The part of the wait that neither the connection nor the server's own timings account for."},
}
