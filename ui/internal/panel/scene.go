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

	// ShowsAll has the events after the playhead drawn dimmed and judged with the rest. Otherwise they are left out.
	ShowsAll bool

	Marks   []probe.Mark // the earliest first
	Matches index.Matches
	Filter  index.Filter // of the list of chunks
	Range   *Range       // nil if none is selected

	CleanText bool // the reply is shown without the boundaries of its chunks

	// A list is centred on the focus, except that the panel named HeldPanel stays centred on the event HeldAt.
	// That keeps a list still under the pointer that has just clicked it.
	HeldPanel string
	HeldAt    int
}

// A Range runs from one event to a later one, each given by its index. First is -1 if it starts at the request.
type Range struct{ First, Last int }

func (r *Range) contains(event int) bool { return r != nil && event >= r.First && event <= r.Last }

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

// MomentOf is an event's time on the timeline. The event -1 is the request.
func (s Scene) MomentOf(event int) time.Duration {
	if event < 0 {
		return 0
	}
	return s.At(event)
}

// Centre is the index of the event that a list is centred on.
func (s Scene) Centre(panel string) int {
	if panel == s.HeldPanel {
		return min(s.HeldAt, s.Shown()-1)
	}
	return s.Focus()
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
