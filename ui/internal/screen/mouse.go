package screen

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

// wheelRows is how far one notch of the wheel moves a list.
const wheelRows = 3

// wheelDirection is -1 for a notch up, 1 for a notch down, and 0 for anything else.
func wheelDirection(msg tea.MouseMsg) int {
	switch msg.Button {
	case tea.MouseButtonWheelUp:
		return -1
	case tea.MouseButtonWheelDown:
		return 1
	}
	return 0
}

func isClick(msg tea.MouseMsg) bool {
	return msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress
}

// A drag is where the mouse's button went down.
type drag struct {
	panel    string
	x        int
	event    int  // on a list
	addsRows bool // there was no range, so showing one would take rows from the view
}

// isMakingRangeInList reports whether the range's own rows must wait for the release, so that the list does not move
// under the pointer. It is false for a nil drag.
func (d *drag) isMakingRangeInList() bool { return d != nil && d.addsRows }

func (in *inspector) handleMouse(msg tea.MouseMsg) {
	if msg.Action == tea.MouseActionRelease || isClick(msg) {
		in.drag = nil
	}
	if msg.Action == tea.MouseActionRelease || in.question != nil {
		return
	}
	a, row := in.onScreen(), msg.Y
	msg.Y -= len(a.top)
	under, _ := a.body.PanelAt(msg.X, msg.Y)
	switch {
	case msg.Action == tea.MouseActionMotion:
		in.dragTo(a, msg)
	case isClick(msg) && row == a.viewBarRow:
		in.viewIndex = inspectorViewBar(a.scene).viewAt(msg.X, in.viewIndex)
	case isClick(msg) && row == verdictRow && len(a.top) > verdictRow:
		in.viewIndex = findingsView
	case in.viewIndex == requestView:
		in.tab().requestPane().mouse(msg)
	case isClick(msg):
		in.click(a.scene, under, msg)
	case msg.Button == tea.MouseButtonWheelLeft:
		in.panTimeline(a.scene, -1)
	case msg.Button == tea.MouseButtonWheelRight:
		in.panTimeline(a.scene, 1)
	case wheelDirection(msg) != 0:
		in.turnWheel(a.scene, under, msg)
	}
}

func (in *inspector) click(s panel.Scene, under layout.Panel, msg tea.MouseMsg) {
	t := in.tab()
	switch under.Name {
	case panel.TimelinePanel:
		if event, at := s.TargetAt(under, msg.X); event >= 0 {
			t.selectEvent(event)
		} else {
			t.goToMoment(at)
		}
		t.holdTimeline(s.From)
		in.drag = &drag{panel: under.Name, x: msg.X}
	case panel.FindingsPanel:
		if row := s.FindingAt(under, t.selectedFinding, msg.Y); row >= 0 {
			t.selectedFinding = row
			in.openFinding()
		}
	default:
		if place := s.PlaceAt(under, msg.X, msg.Y); place.Event >= 0 {
			in.selectInList(s, under, place)
			in.drag = &drag{panel: under.Name, event: place.Event, addsRows: t.selected == nil}
		}
	}
}

// selectInList leaves the list where it is, and the timeline too if that has the event in view.
func (in *inspector) selectInList(before panel.Scene, list layout.Panel, place panel.Place) {
	t, from := in.tab(), before.From
	t.selectPlace(place)
	if at := before.At(place.Event); at < before.From || at > before.To {
		from = t.scene().From
	}
	t.hold(from, list.Name, before.Centre(list.Name))
}

// dragTo selects the range from where the button went down. The pointer may leave the timeline meanwhile.
func (in *inspector) dragTo(a arrangement, msg tea.MouseMsg) {
	if in.drag == nil {
		return
	}
	t, s := in.tab(), a.scene
	dragged, isShown := a.body.PanelNamed(in.drag.panel)
	place := s.PlaceAt(dragged, msg.X, msg.Y)
	switch event := place.Event; {
	case !isShown:
	case dragged.Name == panel.TimelinePanel && msg.X != in.drag.x:
		r := s.RangeBetween(dragged, in.drag.x, msg.X)
		t.selected = &selectedRange{anchor: r.From, end: r.To}
		t.selectPosition(r.To)
		t.holdTimeline(s.From)
	case event >= 0 && event != in.drag.event:
		first := min(event, in.drag.event)
		if dragged.Name == panel.ReplyPanel { // a range leaves out its first chunk, but the first word was dragged over
			first = s.ChunkBefore(first)
		}
		t.selected = &selectedRange{anchor: s.PositionOf(first), end: s.PositionOf(max(event, in.drag.event))}
		in.selectInList(s, dragged, place)
	}
}

func (in *inspector) turnWheel(s panel.Scene, under layout.Panel, msg tea.MouseMsg) {
	by := wheelDirection(msg)
	switch {
	case under.Name == panel.TimelinePanel && (msg.Shift || msg.Alt):
		in.panTimeline(s, by)
	case under.Name == panel.TimelinePanel:
		// The zoom is around what a click would go to, since the middle of a column may be seconds away from that.
		event, at := s.TargetAt(under, msg.X)
		if event >= 0 {
			at = s.At(event)
		}
		in.zoomAround(s, at, -by)
	case under.Name == panel.EventPanel || under.Name == panel.HeadersPanel:
		in.wire.Scroll(s, under, by*wheelRows)
	case in.viewIndex == findingsView:
		in.moveFinding(by)
	default:
		in.tab().selectPlace(s.RowsAway(under, by*wheelRows))
	}
}

// zoomAround keeps a moment in its column. It pauses, since the timeline would otherwise follow the playhead.
func (in *inspector) zoomAround(s panel.Scene, at time.Duration, by int) {
	t := in.tab()
	t.zoom, t.paused, t.following = clamp(t.zoom+by, 0, maxZoom), true, false
	share := float64(at-s.From) / float64(max(s.To-s.From, 1))
	t.holdTimeline(at - time.Duration(share*float64(t.wholeSpan()>>t.zoom)))
}

func (in *inspector) panTimeline(s panel.Scene, by int) {
	const notchesAcross = 10
	if t := in.tab(); t.zoom > 0 {
		t.paused, t.following = true, false
		t.holdTimeline(s.From + time.Duration(by)*(s.To-s.From)/notchesAcross)
	}
}
