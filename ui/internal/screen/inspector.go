package screen

import (
	"fmt"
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

	question *question // nil unless the user is typing at the bottom
	drag     *drag     // nil unless the mouse's button is down
}

func newInspector(a *App) *inspector {
	return &inspector{app: a, viewIndex: max(0, slices.Index(Views(), a.config.View))}
}

// Inspect adds inputs to the session, and shows the first stream of inputs[shown].
func (a *App) Inspect(inputs []replay.Input, shown int) {
	var tabs []*tab
	shownTab := 0
	for i, input := range inputs {
		if i == shown {
			shownTab = len(tabs)
		}
		tabs = append(tabs, a.tabsOf(input)...)
	}
	a.showTabs(tabs, shownTab)
}

// showTabs adds tabs to the session, and leaves any other page for tabs[shown].
func (a *App) showTabs(tabs []*tab, shown int) {
	a.showOnly(a.session)
	a.session.addTabs(tabs, shown)
}

// inspectEntries shows some of a page's streams in an inspector above that page, and apart from the session's.
func (a *App) inspectEntries(entries []*probe.Entry) {
	if len(entries) == 0 {
		return
	}
	tabs := make([]*tab, len(entries))
	for i, entry := range entries {
		tabs[i] = a.newTab(fmt.Sprintf("%s %d", entry.Name, entry.ID), "", entry)
		tabs[i].startsAtEnd = true
	}
	in := newInspector(a)
	in.addTabs(tabs, 0)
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
	}
}

// showLoadRun replaces the inspector with a load run's page, until the user switches to another tab.
func (in *inspector) showLoadRun(t *tab) {
	page, err := newLoadReplayPage(in.app, t.name, t.caption, *t.loadRun)
	if t.err = err; err != nil {
		return
	}
	in.app.showOnly(page)
	if len(in.tabs) > 1 {
		page.switchTab = func(by int) {
			in.app.showOnly(in)
			in.switchTo(in.current + by)
		}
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
