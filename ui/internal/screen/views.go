package screen

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// A view is one of the inspector's ways of showing a stream.
type view struct {
	name string
	draw drawFunc
	// footer has the keys to show at the bottom, the most useful first, since those that do not fit are left out.
	footer []key.Binding

	// actions are the keys that work only in this view. It may be nil.
	actions func(*inspector) []action
	// count is a number to show beside the name unless it is 0. It may be nil.
	count func(panel.Scene) int
}

type drawFunc func(in *inspector, s panel.Scene, width, height int) *layout.Frame

// views is the table of views. The keys 1, 2, 3 and so on, the view bar and --view all come from it.
var views = []view{
	{
		name:   "Live",
		draw:   fromScene(panel.LiveView),
		footer: []key.Binding{keys.seek, keys.move, keys.label, keys.save, keys.speed, keys.zoom, keys.restart},
	},
	{
		name: "Rates",
		draw: func(in *inspector, s panel.Scene, width, height int) *layout.Frame {
			return panel.RatesView(s, in.whatIf, in.showingTools, width, height)
		},
		footer: []key.Binding{
			withHelp(keys.length, "l L", "length"), withHelp(keys.wait, "w W", "wait"),
			keys.tools, keys.reset, keys.seek,
		},
		actions: (*inspector).ratesActions,
	},
	{
		name:   "Text",
		draw:   fromScene(panel.TextView),
		footer: []key.Binding{keys.move, keys.label, keys.seek, keys.page},
	},
	{
		name:   "Wire",
		draw:   fromScene(panel.WireView),
		footer: []key.Binding{keys.move, keys.label, keys.seek, keys.step},
	},
	{
		name: "Findings",
		draw: func(in *inspector, s panel.Scene, width, height int) *layout.Frame {
			return panel.FindingsView(s, in.tab().selectedFinding, width, height)
		},
		footer:  []key.Binding{keys.move, withHelp(keys.open, "enter", "go to it"), keys.save},
		actions: (*inspector).findingsActions,
		count:   func(s panel.Scene) int { return len(s.SoFar.Findings) },
	},
}

// liveView is the index of the view that has the timeline and the list of chunks.
const liveView = 0

// fromScene adapts a view that needs nothing but the scene.
func fromScene(draw func(s panel.Scene, width, height int) *layout.Frame) drawFunc {
	return func(_ *inspector, s panel.Scene, width, height int) *layout.Frame { return draw(s, width, height) }
}

// Views lists the values of Config.View.
func Views() []string {
	names := make([]string, len(views))
	for i, view := range views {
		names[i] = strings.ToLower(view.name)
	}
	return names
}

// viewKeys binds a digit to each view.
func viewKeys() key.Binding {
	digits := make([]string, len(views))
	for i := range views {
		digits[i] = strconv.Itoa(i + 1)
	}
	return bind("1-"+digits[len(digits)-1], "view", digits...)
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
	}
}

func (in *inspector) findingsActions() []action {
	t := in.tab()
	rows := panel.FindingRows(t.figures)
	move := func(by int) { t.selectedFinding = clamp(t.selectedFinding+by, 0, len(rows)-1) }
	move(0) // there may be fewer findings than at the last key, after a seek
	return []action{
		{keys.move, move},
		{keys.page, func(by int) { move(by * rowsPerPage) }},
		{keys.open, func(int) {
			if len(rows) > 0 && t.selectFinding(rows[t.selectedFinding]) {
				in.viewIndex = liveView
			}
		}},
	}
}
