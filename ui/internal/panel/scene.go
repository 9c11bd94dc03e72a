// Package panel draws the panels of the screen and the blocks of the text reports, and lays the panels out in views.
//
// A panel is a [layout.DrawFunc], usually a method of [Scene]. It keeps to the width and height that it is given: prose
// and lists end in "…" where they are cut, a table drops columns, and a drawing that has no room is left out.
// A view is a function in a view_*.go file that adds panels to a [layout.Frame].
//
// The exported blocks, such as [Ledger], take no height and leave nothing out, because a text report can be any length.
// Nothing here works out a figure or judges one. That is for probe.
package panel

import (
	"fmt"
	"math"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
)

// A Scene is what one frame shows of a stream.
type Scene struct {
	*index.EventIndex // all the events that are known, which in a replay includes those still to come

	// SoFar is the report up to the playhead. It is made in the background, so it may be a frame or two behind.
	SoFar *probe.Report

	Now      time.Duration // the playhead
	From, To time.Duration // the time that the timeline covers
	Selected int           // an event's index, or -1
	// SelectedOffset is the byte of the selected event's Text that the reply is scrolled to.
	SelectedOffset int

	// ShowsAll has the events after the playhead drawn dimmed and judged with the rest. Otherwise they are left out.
	ShowsAll bool

	Marks   []probe.Mark // the earliest first
	Matches index.Matches
	Filter  index.Filter // of the list of chunks
	Range   *Range       // nil if none is selected

	CleanText bool // the reply is shown without the boundaries of its chunks

	// A list is centred on the focus, except that the panel named HeldPanel stays centred on HeldAt.
	// That keeps a list still under the pointer that has just clicked it.
	HeldPanel string
	HeldAt    Place
}

// A Range runs from one position to a later one.
type Range struct {
	From, To probe.Position
	// IsOffTimeline leaves it off the timeline, whose row for it would move a list while the pointer drags over that.
	IsOffTimeline bool
}

func (r *Range) contains(event int) bool {
	return r != nil && event >= r.From.Event && event <= r.To.Event
}

// WholeStreamScene is the scene with the playhead at the end of a report, and nothing selected.
func WholeStreamScene(report *probe.Report) Scene {
	events := index.New(report)
	end := events.End()
	return Scene{EventIndex: events, SoFar: report, Now: end, To: end, Selected: -1, Marks: report.Marks}
}

// Played is how many events have arrived by the playhead.
func (s Scene) Played() int { return s.ArrivedBy(s.Now) }

// Shown is how many events are drawn.
func (s Scene) Shown() int { return s.ArrivedBy(s.shownUntil()) }

func (s Scene) shownUntil() time.Duration {
	if s.ShowsAll {
		return max(s.End(), s.Now)
	}
	return s.Now
}

// Judged is the report of the events that are drawn. All but the rates and their cards come from it.
func (s Scene) Judged() *probe.Report {
	if s.ShowsAll {
		return s.Report
	}
	return s.SoFar
}

// PositionOf is that of an event on the timeline. The event -1 is the request.
func (s Scene) PositionOf(event int) probe.Position {
	if event < 0 {
		return probe.Position{Event: -1}
	}
	return probe.Position{Event: event, At: s.At(event)}
}

// FocusPosition is that of the selected event, or else of the playhead.
func (s Scene) FocusPosition() probe.Position {
	if s.Selected >= 0 {
		return s.PositionOf(s.Focus())
	}
	return probe.Position{Event: s.Focus(), At: s.Now}
}

// Centre is the place that a list is centred on. With nothing selected it is the end of the latest event.
func (s Scene) Centre(panel string) Place {
	switch {
	case panel != "" && panel == s.HeldPanel:
		return Place{min(s.HeldAt.Event, s.Shown()-1), s.HeldAt.Offset}
	case s.Selected >= 0:
		return Place{s.Focus(), s.SelectedOffset}
	}
	return Place{s.Focus(), math.MaxInt32}
}

// Focus is the index of the selected event, or else of the latest that was played. It is -1 if there is none.
func (s Scene) Focus() int {
	if s.Selected >= 0 {
		return min(s.Selected, s.Shown()-1)
	}
	return s.Played() - 1
}

// isRunning reports whether more is to come after the playhead.
func (s Scene) isRunning() bool { return s.Report.Ending.Kind == probe.Streaming || s.Now < s.End() }

// showsBreak reports whether the stream broke off, and the moment of that is drawn.
func (s Scene) showsBreak() bool {
	ending := s.Report.Ending.Kind
	brokeOff := ending != probe.Streaming && ending != probe.Complete && ending != probe.UnknownEnding
	return brokeOff && s.shownUntil() >= s.End()
}

// expectsOutput reports whether more is to come than is drawn, and the server has not said that the reply is finished.
func (s Scene) expectsOutput() bool {
	return !s.ShowsAll && s.isRunning() && s.SoFar.Ending.Finish == ""
}

// timestamp writes the time of an event or a read. It keeps the milliseconds for as long as they fit a list's column,
// so that neighbouring rows differ.
func (s Scene) timestamp(at time.Duration) string {
	switch {
	case !s.Report.Timed():
		return format.Dash
	case at < time.Second:
		return units.Duration(at)
	case at < 1000*time.Second:
		return fmt.Sprintf("%.3f s", at.Seconds())
	}
	return fmt.Sprintf("%.1f s", at.Seconds())
}

// timeOfDay writes a moment in UTC without naming the zone, to a millisecond if exact and otherwise to a tenth of a
// second. It is "" if the time of day is not known.
func (s Scene) timeOfDay(at time.Duration, exact bool) string {
	switch wall, isKnown := s.Report.WallClock(at); {
	case !isKnown:
		return ""
	case exact:
		return wall.Format("15:04:05.000")
	default:
		return wall.Format("15:04:05.0")
	}
}
