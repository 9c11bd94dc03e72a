package screen

import (
	"slices"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// A heldView keeps the timeline and a list still under the mouse. It lasts until the playhead or the selection moves.
type heldView struct {
	isSet         bool
	playhead      time.Duration
	selectedEvent int

	from   time.Duration // where the timeline starts
	list   string        // the name of a panel, or ""
	centre panel.Place   // of that list
}

// hold keeps the view as given, for the playhead and the selection as they now are.
func (t *tab) hold(from time.Duration, list string, centre panel.Place) {
	t.held = heldView{true, t.at, t.selectedEvent, from, list, centre}
}

func (t *tab) holdTimeline(from time.Duration) { t.hold(from, "", panel.Place{}) }

// wholeSpan is the time that the timeline covers before any zoom.
func (t *tab) wholeSpan() time.Duration {
	whole := max(t.events.End(), t.at)
	if t.isLive() || whole == 0 {
		// The axis of a live stream grows in steps, so that the marks hold still between them.
		const shortestMs, headroom = 1000, 1.05
		return units.FromMs(scale.RoundStep(max(shortestMs, headroom*units.Ms(whole))))
	}
	return whole
}

// focusMoment is the time of the selected event, or else the playhead.
func (t *tab) focusMoment() time.Duration {
	if t.selectedEvent >= 0 && t.selectedEvent < t.events.Len() {
		return min(t.events.At(t.selectedEvent), t.at)
	}
	return t.at
}

// scene is what the panels draw. Unless it is held, its window of time keeps the focus two thirds of the way across.
func (t *tab) scene() panel.Scene {
	s := panel.Scene{
		EventIndex: t.events, SoFar: t.figures, Now: t.at, Selected: t.selectedEvent, ShowsAll: t.showsAll(),
		Marks: t.marks.marks, Matches: t.search.current(),
	}
	if t.selectedPlace.Event == t.selectedEvent {
		s.SelectedOffset = t.selectedPlace.Offset
	}
	s.Range = t.selected.upTo(s.FocusPosition())
	whole := t.wholeSpan()
	span := whole >> t.zoom
	from := t.focusMoment() - span*2/3
	if held := t.held; held.isSet && held.playhead == t.at && held.selectedEvent == t.selectedEvent {
		from, s.HeldPanel, s.HeldAt = held.from, held.list, held.centre
	}
	s.From = max(0, min(from, whole-span))
	s.To = s.From + span
	return s
}

// scene adds what is chosen in the inspector to the tab's own.
func (in *inspector) scene() panel.Scene {
	s := in.tab().scene()
	if s.CleanText = in.cleanText; in.viewIndex == liveView {
		s.Filter = in.tab().filter
	}
	if s.Range != nil {
		s.Range.IsOffTimeline = in.drag.isMakingRangeInList()
	}
	return s
}

// goToEvent selects an event, and moves the playhead to it.
func (t *tab) goToEvent(event int) {
	if event >= 0 && event < t.events.Len() {
		t.seek(t.events.At(event))
		t.selectedEvent, t.paused = event, true
	}
}

// goToMoment pauses there, with nothing selected.
func (t *tab) goToMoment(at time.Duration) {
	t.seek(min(at, max(t.at, t.events.End())))
	t.selectedEvent, t.paused = noSelection, true
}

// selectEvent pauses. It takes the playhead along, unless going back would hide events that have unfolded already.
func (t *tab) selectEvent(event int) {
	switch {
	case t.showsAll() || event >= t.events.ArrivedBy(t.at):
		t.goToEvent(event)
	case event >= 0:
		t.selectedEvent, t.paused, t.following = event, true, false
	}
}

func (t *tab) selectPlace(place panel.Place) {
	if place.Event >= 0 {
		t.selectEvent(place.Event)
		t.selectedPlace = place
	}
}

// moveSelection goes up or down the chunks by some rows.
func (in *inspector) moveSelection(by int) {
	t, s := in.tab(), in.scene()
	if t.selectedEvent == noSelection && by == -1 && s.Focus() >= 0 && s.Filter == index.AllEvents {
		t.selectEvent(s.Focus()) // the first press of up selects the latest event, and does not skip it
	} else {
		t.selectEvent(s.ChunkRowsAway(by))
	}
}

// pageSelection moves by as many rows as the view's list shows.
func (in *inspector) pageSelection(by int) {
	a := in.onScreen()
	if list, isShown := a.body.PanelNamed(views[in.viewIndex].list); isShown {
		in.tab().selectPlace(a.scene.RowsAway(list, by*panel.RowsIn(list)))
	} else {
		in.moveSelection(by * len(a.body.Lines))
	}
}

// selectFinding goes to where a row of the findings points, and reports whether it points anywhere.
// A pause becomes the range, so that it is measured.
func (t *tab) selectFinding(row panel.FindingRow) bool {
	switch finding := row.Finding; {
	case row.Mark != nil:
		t.goToMoment(row.Mark.At)
	case row.Pause != nil:
		t.selectPause(*row.Pause)
	case finding.Event > 0:
		t.selectEvent(finding.Event - 1)
	case len(finding.Moments) > 0 && t.events.Len() > 0:
		t.selectEvent(min(t.events.ArrivedBy(units.FromMs(finding.Moments[0])-time.Nanosecond), t.events.Len()-1))
	default:
		return false
	}
	return true
}

// selectPause goes to the end of a pause, and makes the pause the range.
func (t *tab) selectPause(pause probe.Pause) {
	s, event := t.scene(), pause.Event-1
	r := &selectedRange{anchor: s.PositionOf(s.ChunkBefore(event)), end: s.PositionOf(event), isPause: true}
	if s.At(event) < units.FromMs(pause.At-pause.Length/2) { // No chunk ended it, so the event is the one before it.
		r.anchor, r.end = r.end, probe.Position{Event: s.Len() - 1, At: s.End()}
	}
	t.selected = r
	t.selectPosition(r.end)
}

// selectPosition selects the event that is exactly there, if there is one.
func (t *tab) selectPosition(position probe.Position) {
	if position.Event >= 0 && t.events.At(position.Event) == position.At {
		t.selectEvent(position.Event)
	} else {
		t.goToMoment(position.At)
	}
}

// goToLandmark goes to the next problem or mark, or to the previous one.
func (in *inspector) goToLandmark(by int) {
	const precision = time.Microsecond // a finding's moments have been through milliseconds
	t := in.tab()
	moments := panel.ProblemMoments(t.events.Report.Findings)
	for _, mark := range t.marks.marks {
		moments = append(moments, mark.At)
	}
	if slices.Sort(moments); by < 0 {
		slices.Reverse(moments)
	}
	isAhead := func(at time.Duration) bool { return (at-t.focusMoment())*time.Duration(by) > precision }
	next := slices.IndexFunc(moments, isAhead)
	if next < 0 {
		in.app.notice = theme.Faint.Paint("There is no further problem or mark that way.")
		return
	}
	at := moments[next]
	if t.selected != nil && t.selected.isPause {
		t.selected = nil
	}
	for _, finding := range t.events.Report.Findings {
		for _, pause := range finding.Pauses {
			if t.selected == nil && units.FromMs(pause.At) == at { // The range's line says when the pause began.
				t.selectPause(pause)
				return
			}
		}
	}
	if event := t.events.ArrivedBy(at - precision); event < t.events.Len() && t.events.At(event) <= at+precision {
		t.selectEvent(event)
	} else {
		t.goToMoment(at)
	}
}
