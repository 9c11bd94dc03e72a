package screen

import (
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

func (in *inspector) liveActions() []action {
	t := in.tab()
	return []action{{keys.filter, func(by int) { t.filter = t.events.NextFilter(t.filter, by) }}}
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
	}
}

func (in *inspector) textActions() []action {
	moveByLine := func(by int) {
		a := in.onScreen()
		if reply, isShown := a.body.PanelNamed(panel.ReplyPanel); isShown {
			in.tab().selectEvent(a.scene.EventRowsAway(reply, by))
		}
	}
	return []action{
		{withHelp(keys.move, "↑↓", "by a line"), moveByLine},
		{keys.clean, func(int) { in.cleanText = !in.cleanText }},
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

var goToFinding = withHelp(keys.open, "enter", "go to it")

func (in *inspector) drawFindings(s panel.Scene, width, height int) *layout.Frame {
	return panel.FindingsView(s, in.tab().selectedFinding, width, height)
}

func (in *inspector) moveFinding(by int) {
	t := in.tab()
	last := len(t.scene().FindingRows()) - 1
	t.selectedFinding = clamp(min(t.selectedFinding, last)+by, 0, last) // there may be fewer rows after a seek
}

func (in *inspector) openFinding() {
	t := in.tab()
	if rows := t.scene().FindingRows(); len(rows) > 0 && t.selectFinding(rows[min(t.selectedFinding, len(rows)-1)]) {
		in.viewIndex, t.filter = liveView, index.AllEvents
	}
}

func (in *inspector) findingsActions() []action {
	page := func(by int) {
		a := in.onScreen()
		if list, isShown := a.body.PanelNamed(panel.FindingsPanel); isShown {
			in.moveFinding(by * a.scene.FindingsInView(list, in.tab().selectedFinding))
		}
	}
	return []action{{keys.move, in.moveFinding}, {keys.page, page}, {goToFinding, func(int) { in.openFinding() }}}
}

// requestPane is made again until the stream has its header, which a live one gets only as it begins.
func (t *tab) requestPane() *requestPane {
	if t.request != nil {
		return t.request
	}
	trace := t.events.Report.Trace
	pane := newRequestPane(trace.Header)
	if trace.Header.Request.URL != "" || trace.End != nil {
		t.request = pane
	}
	return pane
}

func (in *inspector) drawRequest(_ panel.Scene, width, height int) *layout.Frame {
	return in.tab().requestPane().draw(width, height)
}

func (in *inspector) requestActions() []action { return in.tab().requestPane().actions() }
