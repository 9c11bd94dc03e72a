package probe

import (
	"cmp"
	"slices"
	"time"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// listActivities returns the times in which the events show the server at work without sending text: in its own
// tools, in hidden reasoning, or on output that is not read. They are in the order of their ends.
func listActivities(s *survey, w *decodeWindow, awaitsUsage bool) []diagnose.Activity {
	activities := slices.Concat(
		toolActivities(s), nextCallActivities(s), hiddenReasoningActivities(s, w, awaitsUsage), unreadActivities(s))
	slices.SortStableFunc(activities, func(a, b diagnose.Activity) int { return cmp.Compare(a.To, b.To) })
	return activities
}

// toolActivities pairs the end of each server tool with its start.
func toolActivities(s *survey) (activities []diagnose.Activity) {
	const maxOpen, maxNameBytes = 64, 60
	add := func(start atEvent[wire.ServerTool], end time.Duration) {
		name := cmp.Or(shorten(start.value.Name, maxNameBytes), "a tool")
		from := units.Ms(s.events[start.seq-1].At)
		activities = append(activities, diagnose.Activity{Tool: name, From: from, To: units.Ms(end)})
	}
	var open []atEvent[wire.ServerTool]
	for _, mark := range s.serverTools {
		if !mark.value.Ends {
			open = append(open[max(0, len(open)-maxOpen):], mark)
			continue
		}
		isItsStart := func(start atEvent[wire.ServerTool]) bool {
			return start.value.ID == mark.value.ID || start.value.ID == "" || mark.value.ID == ""
		}
		if i := slices.IndexFunc(open, isItsStart); i >= 0 {
			add(open[i], s.events[mark.seq-1].At)
			open = slices.Delete(open, i, i+1)
		}
	}
	// A tool with no end is still running, unless the reply has finished: then its end came in an unknown form.
	if s.facts.Finish == "" {
		for _, start := range open {
			add(start, s.Duration())
		}
	}
	return activities
}

// nextCallActivities gives the waits in which an app has sent a tool's result to the model, and no chunk has come yet.
func nextCallActivities(s *survey) (activities []diagnose.Activity) {
	next := 0 // the index of the chunk that ends the latest wait
	for _, mark := range s.serverTools {
		if !mark.value.AwaitsModel || mark.seq <= next {
			continue
		}
		next = mark.seq
		for next < len(s.events) && !s.events[next].IsOutput() {
			next++
		}
		wait := diagnose.Activity{Tool: "its next call to the model", From: units.Ms(s.events[mark.seq-1].At)}
		if next < len(s.events) {
			wait.To = units.Ms(s.events[next].At)
		} else if s.End == nil {
			wait.To = units.Ms(s.Duration())
		}
		if wait.To > wait.From {
			activities = append(activities, wait)
		}
	}
	return activities
}

// hiddenReasoningActivities gives one activity for the reasoning events between any two chunks that show the model's
// pace. Until the usage says whether reasoning was hidden, an activity needs two such events at different times.
func hiddenReasoningActivities(s *survey, w *decodeWindow, awaitsUsage bool) []diagnose.Activity {
	if !w.hasHiddenReasoning && !awaitsUsage {
		return nil
	}
	var list activityList
	for i := range s.events {
		e := &s.events[i]
		if showsPace := w.contains(e) && (e.hasAnswerOrTool() || !s.facts.Summarised); showsPace {
			list.close()
		} else if e.Kind == KindReasoning {
			list.extendTo(e.At)
		}
	}
	if w.hasHiddenReasoning {
		return list.activities
	}
	return list.withoutInstants()
}

// unreadActivities gives one activity for the events with unread output between any two chunks.
func unreadActivities(s *survey) []diagnose.Activity {
	unread := s.unread.likely
	if unread.count < 2 {
		return nil
	}
	var list activityList
	for i := unread.first.Seq - 1; i < unread.last.Seq; i++ {
		if e := &s.events[i]; e.IsOutput() {
			list.close()
		} else if e.hasUnreadOutput {
			list.extendTo(e.At)
		}
	}
	return list.withoutInstants()
}

// An activityList joins consecutive moments of work into activities.
type activityList struct {
	activities []diagnose.Activity
	isOpen     bool // the next moment extends the last activity
}

func (l *activityList) extendTo(at time.Duration) {
	if !l.isOpen {
		l.activities, l.isOpen = append(l.activities, diagnose.Activity{From: units.Ms(at)}), true
	}
	l.activities[len(l.activities)-1].To = units.Ms(at)
}

func (l *activityList) close() { l.isOpen = false }

func (l *activityList) withoutInstants() []diagnose.Activity {
	return slices.DeleteFunc(l.activities, func(a diagnose.Activity) bool { return a.From == a.To })
}
