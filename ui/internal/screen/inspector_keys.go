package screen

import (
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/index"
)

const (
	seekSteps, farSeekSteps = 25, 5 // so many presses cross the timeline's window
	maxZoom                 = 16
)

func (in *inspector) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.MouseMsg:
		in.handleMouse(msg)
	case tea.KeyMsg:
		switch {
		case in.question != nil:
			in.app.warn(in.typeAnswer(msg))
		case key.Matches(msg, viewKeys()):
			in.viewIndex = slices.Index(viewKeys().Keys(), msg.String())
		default:
			runAction(msg, slices.Concat(in.viewActions(), in.findActions(), in.tabActions(), in.playbackActions()))
		}
	}
	return nil
}

// dismiss closes the question, or else ends the search, the range or the filter, in that order.
func (in *inspector) dismiss() bool {
	switch t := in.tab(); {
	case in.question != nil:
		in.cancelQuestion()
	case t.search.query != "":
		in.setQuery("")
	case t.selected != nil:
		t.selected = nil
	case t.filter != index.AllEvents && in.viewIndex == liveView:
		t.filter = index.AllEvents
	default:
		return false
	}
	return true
}

func (in *inspector) viewActions() []action {
	if actions := views[in.viewIndex].actions; actions != nil {
		return actions(in)
	}
	return nil
}

// findActions are the keys that find, measure and keep something. While there is a search, n goes to the next match
// and not to the next run.
func (in *inspector) findActions() []action {
	t := in.tab()
	actions := []action{
		{keys.search, func(int) { in.askForQuery() }},
		{keys.goTo, func(int) { in.askWhereToGo() }},
		{keys.span, func(int) { t.startOrEndRange() }},
		{keys.mark, func(int) { in.askForNote(t.focusMoment()) }},
		{keys.landmark, in.goToLandmark},
		{keys.copy, func(int) { in.copyView() }},
		{keys.summary, func(int) { in.copySummary() }},
	}
	if t.search.query != "" {
		actions = append(actions, action{keys.match, in.goToMatch})
	}
	return actions
}

// tabActions are the keys that act on a tab as a whole.
func (in *inspector) tabActions() []action {
	return []action{
		{keys.cycle, func(by int) { in.viewIndex = (in.viewIndex + by + len(views)) % len(views) }},
		{keys.switchTab, func(by int) { in.switchTo(in.current + by) }},
		{keys.save, func(int) { in.askWhereToSave() }},
		{keys.compare, func(int) { in.compareWithPrevious() }},
		{keys.list, func(int) { in.showList() }},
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
		{keys.back, func(int) {
			// One esc too many must not leave a file for a page that the user has never been on.
			if in == in.app.session && in.app.form != nil {
				in.app.Start()
			}
		}},
	}
}

func (in *inspector) playbackActions() []action {
	t, s := in.tab(), in.scene()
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
		{keys.move, in.moveSelection},
		{keys.page, in.pageSelection},
		{keys.label, func(by int) { t.goToEvent(s.NextNotable(s.Focus(), by)) }},
		{keys.ends, func(by int) {
			t.seek(0)
			t.selectedEvent, t.following, t.paused = noSelection, by > 0, by < 0
		}},
		{keys.speed, t.changeSpeed},
		{keys.zoom, func(by int) { t.zoom, t.held = clamp(t.zoom+by, 0, maxZoom), heldView{} }},
	}
}
