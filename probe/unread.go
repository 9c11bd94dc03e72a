package probe

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// A server's count this many times both the estimate and the events shows tokens that came in some other form.
const surplusFactor = 1.15

// unreadOutput is what may have been generated, and that no dialect turned into text.
type unreadOutput struct {
	// likely has the events with no text and a kind of content that is not known to be bookkeeping.
	likely span
	// possible adds those with such content beside their text, and those of a type that the dialect lacks.
	possible span
}

func (u *unreadOutput) add(e *Event) {
	u.likely.addIf(e.hasUnreadOutput && !e.IsOutput(), e)
	u.possible.addIf(e.hasUnreadOutput || e.Kind == string(wire.Unknown) && e.isJSON, e)
}

// holding returns the events that may hold some of a count's tokens. Only a server's count can confirm them or rule
// them out, by whether the text accounts for it.
func (u *unreadOutput) holding(count Figure, estimate, events int) span {
	seen := float64(max(estimate, events))
	switch {
	case count.Source != SourceServer:
		return u.likely
	case count.Value > surplusFactor*seen+oneToOneSlack:
		return u.possible
	case count.Value > seen+oneToOneSlack:
		return u.likely
	}
	return span{}
}

// unreadInWindow returns the events whose output may be missing from the decode window, or counted without being in it.
func (a *analysis) unreadInWindow() span {
	w := a.Window
	if a.oneToOne || a.facts.Unstreamed.Value > 0 && w.Tokens.Source == SourceServer {
		return span{}
	}
	return a.unread.holding(w.Tokens, w.estimate, w.events)
}

// describeUnread names the kinds of output that were not read.
func (a *analysis) describeUnread() string {
	const mostNames = 3
	var names []string
	for _, kind := range a.log.unreadKinds {
		if len(names) < mostNames && !slices.Contains(names, kind.value) {
			names = append(names, kind.value)
		}
	}
	if names == nil {
		return "output that tokbeat cannot read"
	}
	return "output that tokbeat cannot read (" + strings.Join(names, ", ") + ")"
}

// addUnreadCaveats marks each figure that would be another if the unread output stopped the clocks.
func (a *analysis) addUnreadCaveats() {
	if a.output.count == 0 {
		return
	}
	m, w := &a.Metrics, a.Window
	if unread := a.unreadInWindow(); unread.count > 0 && w.Span.Known {
		caveat := fmt.Sprintf("%s may hold %s", units.Count(unread.count, "event"), a.describeUnread())
		if w.Tokens.Source == SourceServer {
			onEstimate := units.StreamRate(float64(max(w.estimate-1, 0))*1000/w.Span.Value, true)
			caveat += fmt.Sprintf(", whose tokens are in the count: on the text's estimate of %d the rate is %s tok/s",
				w.estimate, onEstimate)
		} else {
			caveat += ", which the count leaves out"
		}
		a.addRateCaveat(caveat)
	}
	visible := a.Tokens.Output
	if w.Hidden {
		visible.Value = w.Tokens.Value + float64(a.facts.Unstreamed.Value)
	}
	unread := a.unread.holding(visible, w.estimate, w.events)
	if unread.count == 0 {
		return
	}
	if at := unread.first.At; at < a.output.first.At {
		m.TTFT = m.TTFT.with(fmt.Sprintf("%s came before the first text, at %s", a.describeUnread(), units.Duration(at)))
	}
	if at := unread.last.At; at > a.output.last.At {
		caveat := fmt.Sprintf("%s came after the last text, until %s", a.describeUnread(), units.Duration(at))
		m.E2E, m.E2ERate = m.E2E.with(caveat), m.E2ERate.with(caveat)
	}
}

// unreadRuns gives one activity for the unread events between any two with text, since that is no silence.
func (a *analysis) unreadRuns() (runs []diagnose.Activity) {
	if a.unread.likely.count < 2 {
		return nil
	}
	running := false
	for _, e := range a.events[a.unread.likely.first.Seq-1 : a.unread.likely.last.Seq] {
		switch at := units.Ms(e.At); {
		case e.IsOutput():
			running = false
		case e.hasUnreadOutput && running:
			runs[len(runs)-1].To = at
		case e.hasUnreadOutput:
			runs, running = append(runs, diagnose.Activity{From: at, To: at}), true
		}
	}
	return slices.DeleteFunc(runs, func(run diagnose.Activity) bool { return run.From == run.To })
}
