// Package panel draws the panels of the screen and of the text reports, and lays them out in views.
package panel

import (
	"time"

	"tokbeat/probe"
	"tokbeat/ui/internal/index"
)

// A Scene is what one frame shows of a stream.
type Scene struct {
	*index.EventIndex // all the events that are known, which in a replay includes those still to come

	// Figures is the analysis up to the playhead. It may trail by a moment.
	Figures *probe.Report

	Now      time.Duration // the playhead
	From, To time.Duration // the timeline's window
	Selected int           // an event's index, or -1
}

// WholeStreamScene is the scene of a whole stream.
func WholeStreamScene(report *probe.Report) Scene {
	events := index.New(report)
	return Scene{EventIndex: events, Figures: report, Now: events.End(), To: events.End(), Selected: -1}
}

// Shown is how many events have arrived by the playhead.
func (s Scene) Shown() int { return s.ArrivedBy(s.Now) }

// Focus is the selected event, or else the latest, or -1.
func (s Scene) Focus() int {
	if s.Selected >= 0 {
		return min(s.Selected, s.Shown()-1)
	}
	return s.Shown() - 1
}

// running reports whether more is to come after the playhead.
func (s Scene) running() bool { return s.Report.Ending.Kind == probe.Streaming || s.Now < s.End() }
