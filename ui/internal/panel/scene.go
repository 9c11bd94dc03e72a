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
}

// WholeStreamScene is the scene with the playhead at the end of a report, and nothing selected.
func WholeStreamScene(report *probe.Report) Scene {
	events := index.New(report)
	return Scene{EventIndex: events, SoFar: report, Now: events.End(), To: events.End(), Selected: -1}
}

// Shown is how many events have arrived by the playhead.
func (s Scene) Shown() int { return s.ArrivedBy(s.Now) }

// Focus is the index of the selected event, or else of the latest one. It is -1 if none has arrived.
func (s Scene) Focus() int {
	if s.Selected >= 0 {
		return min(s.Selected, s.Shown()-1)
	}
	return s.Shown() - 1
}

// isRunning reports whether more is to come after the playhead.
func (s Scene) isRunning() bool { return s.Report.Ending.Kind == probe.Streaming || s.Now < s.End() }

// expectsOutput reports whether the stream is running, and the server has not yet said that the reply is finished.
func (s Scene) expectsOutput() bool { return s.isRunning() && s.SoFar.Ending.Finish == "" }

// timestamp writes the time of an event or a read. It keeps the milliseconds for as long as they fit a list's column,
// so that neighbouring rows differ.
func (s Scene) timestamp(at time.Duration) string {
	switch {
	case !s.Report.Timed():
		return format.Dash
	case at < time.Second:
		return units.Duration(at)
	case at < 100*time.Second:
		return fmt.Sprintf("%.3f s", at.Seconds())
	}
	return fmt.Sprintf("%.1f s", at.Seconds())
}
