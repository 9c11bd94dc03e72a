package screen

import (
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/replay"
	"tokbeat/ui/internal/theme"
)

const (
	seekSteps, farSeekSteps = 25, 5 // so many presses cross the timeline's window
	rowsPerPage             = 20
	maxZoom                 = 16
)

func (in *inspector) update(msg tea.Msg) tea.Cmd {
	if pressed, ok := msg.(tea.KeyMsg); ok && key.Matches(pressed, viewKeys()) {
		in.viewIndex = slices.Index(viewKeys().Keys(), pressed.String())
	}
	var viewActions []action
	if actions := views[in.viewIndex].actions; actions != nil {
		viewActions = actions(in)
	}
	runAction(msg, slices.Concat(viewActions, in.tabActions(), in.tab().playbackActions()))
	return nil
}

// tabActions are the keys that act on a tab as a whole.
func (in *inspector) tabActions() []action {
	return []action{
		{keys.cycle, func(by int) { in.viewIndex = (in.viewIndex + by + len(views)) % len(views) }},
		{keys.switchTab, func(by int) { in.switchTo(in.current + by) }},
		{keys.save, func(int) { in.save() }},
		{keys.compare, func(int) { in.compareWithPrevious() }},
		{keys.again, func(int) { in.askAgain() }},
		{keys.browser, func(int) { in.askAsBrowser() }},
		{keys.cancel, func(int) {
			if feed := in.tab().feed; feed != nil {
				feed.cancel()
			}
		}},
		{keys.edit, func(int) {
			if in == in.app.session {
				in.app.Start()
			}
		}},
	}
}

func (t *tab) playbackActions() []action {
	s := t.scene()
	seekBy := func(stepsAcross time.Duration) func(int) {
		return func(by int) {
			t.seek(t.at + time.Duration(by)*(s.To-s.From)/stepsAcross)
			t.selectedEvent = noSelection
		}
	}
	restart := func(int) {
		t.seek(0)
		t.selectedEvent, t.paused = noSelection, false
	}
	return []action{
		{keys.pause, func(int) {
			if t.isPlayedOut() {
				restart(0)
				return
			}
			t.paused = !t.paused
			t.following, t.selectedEvent = t.isLive() && !t.paused, noSelection
		}},
		{keys.restart, restart},
		{keys.seek, seekBy(seekSteps)},
		{keys.seekFar, seekBy(farSeekSteps)},
		{keys.step, func(by int) { t.goToEvent(s.Focus() + by) }},
		{keys.move, t.moveSelection},
		{keys.page, func(by int) { t.moveSelection(by * rowsPerPage) }},
		{keys.label, func(by int) { t.goToEvent(s.NextNotable(s.Focus(), by)) }},
		{keys.ends, func(by int) {
			t.seek(0)
			t.selectedEvent, t.following, t.paused = noSelection, by > 0, by < 0
		}},
		{keys.speed, t.changeSpeed},
		{keys.zoom, func(by int) { t.zoom = clamp(t.zoom+by, 0, maxZoom) }},
	}
}

// save writes the whole stream so far, wherever the playhead is, to a new file in the working folder.
func (in *inspector) save() {
	stream := in.tab().stream
	if stream == nil {
		return
	}
	name := "tokbeat-" + time.Now().Format("20060102-150405") + ".jsonl"
	path, err := replay.Destination{Path: name, Version: in.app.config.Version}.SaveAsNew(stream.Trace())
	in.app.notice = theme.Good.Paint("✓ Saved " + path)
	in.app.warn(err)
}

// compareWithPrevious sets the tab against the one that was shown before it. The earlier of the two is side A.
func (in *inspector) compareWithPrevious() {
	a, b := in.tabs[min(in.previous, in.current)], in.tabs[max(in.previous, in.current)]
	if a == b || a.stream == nil || b.stream == nil {
		in.app.notice = theme.Warn.Paint("Comparing needs a second run: press e to send a prompt or open a file.")
		return
	}
	in.compareTabs(a, b)
}

func (in *inspector) compareTabs(a, b *tab) {
	comparison := study.Compare([]*probe.Report{a.stream.Report()}, []*probe.Report{b.stream.Report()})
	in.app.Compare(comparison, [2]string{in.titleOf(a), in.titleOf(b)})
}
