package screen

import (
	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

func newRatesView() view {
	return view{
		name: "Rates", draw: (*inspector).drawRates,
		footer: []key.Binding{
			withHelp(keys.length, "l L", "length"), withHelp(keys.wait, "w W", "wait"),
			keys.tools, keys.tour, keys.reset, keys.seek, keys.copy,
		},
		copied: (*inspector).drawnText, actions: (*inspector).ratesActions, terms: figureTerms,
	}
}

func (in *inspector) drawRates(s panel.Scene, width, height int) *layout.Frame {
	return panel.RatesView(s, in.whatIf, in.showingTools, width, height)
}

// The reply's length and wait can each be halved or doubled this many times.
const maxHalvings, maxDoublings = 4, 8

func (in *inspector) ratesActions() []action {
	vary := func(doublings *int) func(int) {
		return func(by int) {
			if _, ok := in.tab().figures.Projection(); !ok {
				in.app.notice = theme.Warn.Paint("Varying the reply needs its TTFT and its decode rate.")
				return
			}
			*doublings, in.showingTools = clamp(*doublings+by, -maxHalvings, maxDoublings), false
		}
	}
	return []action{
		{keys.length, vary(&in.whatIf.Length)},
		{keys.wait, vary(&in.whatIf.Wait)},
		{keys.reset, func(int) { in.whatIf = panel.WhatIf{} }},
		{keys.tools, func(int) { in.showingTools, in.whatIf = !in.showingTools, panel.WhatIf{} }},
		{keys.tour, func(int) { in.startTour() }},
	}
}
