package screen

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/replay"
	"tokbeat/ui/internal/panel"
)

// An inspector is the page that shows a stream. It has a tab for each of its streams, and shows one at a time.
type inspector struct {
	app               *App
	tabs              []*tab
	current, previous int // indexes into tabs

	viewIndex    int
	whatIf       panel.WhatIf
	showingTools bool // the Rates view lists what other tools would print
	cleanText    bool // the reply is shown without the boundaries of its chunks
	wire         panel.WireState

	questioner
	drag *drag // nil unless the mouse's button is down
}

func newInspector(a *App) *inspector {
	return &inspector{app: a, viewIndex: max(0, slices.Index(Views(), a.config.View))}
}

// Inspect adds a tab to the session for each input, and shows that of inputs[shown].
func (a *App) Inspect(inputs []replay.Input, shown int) {
	tabs := make([]*tab, len(inputs))
	for i, input := range inputs {
		tabs[i] = a.tabOf(input)
	}
	a.showTabs(tabs, shown)
}

// showTabs adds tabs to the session, and leaves any other page for tabs[shown].
func (a *App) showTabs(tabs []*tab, shown int) {
	a.showOnly(a.session)
	a.session.addTabs(tabs, shown)
}

// inspectRows shows some of a collection's streams in an inspector above its page, and apart from the session's.
func (a *App) inspectRows(streams *probe.Collection, rows []probe.Row, shown int) {
	if len(rows) == 0 {
		return
	}
	in := newInspector(a)
	for _, row := range rows {
		t := a.newTab(row.Entry.Name, "", streams, row.Entry)
		t.startsAtEnd, t.continues = true, row.Continues
		if len(row.Findings) > 0 {
			t.caption = "! " + row.Findings[0].Summary
		}
		in.tabs = append(in.tabs, t)
	}
	in.current, in.previous = shown, shown
	a.push(in)
}

func (in *inspector) addTabs(tabs []*tab, shown int) {
	shown += len(in.tabs)
	in.tabs = append(in.tabs, tabs...)
	in.switchTo(shown)
}

func (in *inspector) tab() *tab { return in.tabs[in.current] }

// switchTo wraps around at both ends of the tabs.
func (in *inspector) switchTo(index int) {
	if index = (index + len(in.tabs)) % len(in.tabs); index != in.current {
		in.previous, in.current, in.whatIf = in.current, index, panel.WhatIf{}
		in.question, in.drag = nil, nil
	}
	t := in.tab()
	t.stopClock()
	if t.loadRun != nil {
		in.showLoadRun(t)
	} else if t.list != nil {
		t.list.switchTab = in.showInPlace(t.list)
	}
}

// showInPlace replaces the inspector with a page. It returns the function with which that page goes on to another
// tab, or nil if there is no other.
func (in *inspector) showInPlace(p page) (switchTab func(by int)) {
	if in.app.showOnly(p); len(in.tabs) == 1 {
		return nil
	}
	return func(by int) {
		in.app.showOnly(in)
		in.switchTo(in.current + by)
	}
}

// showLoadRun replaces the inspector with a load run's page, until the user switches to another tab.
func (in *inspector) showLoadRun(t *tab) {
	page, err := newLoadReplayPage(in.app, t.name, t.caption, *t.loadRun)
	if t.err = err; err == nil {
		page.switchTab = in.showInPlace(page)
	}
}

func (in *inspector) moving() bool { return in.tab().moving() }

func (in *inspector) advance(now time.Time) tea.Cmd {
	t := in.tab()
	if t.feed == nil {
		return t.advance(now)
	}
	ended, err := t.feed.takeOutcome()
	if ended {
		end := t.stream.Trace().End
		if end == nil {
			in.handleFailedStart(t, err)
			return nil
		}
		in.app.warn(err)
		if other := t.feed.compareWith; other != nil && end.Cause != probe.Cancelled {
			in.compareTabs(other, t)
		}
	}
	return tea.Batch(t.advance(now), t.feed.repaint(now, ended))
}
