package screen

import (
	"cmp"
	"fmt"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// A search is a query, and what it has found in each scope of a stream.
type search struct {
	query   string
	matches [index.ScopeCount]index.Matches
	scope   index.Scope // the one to show, unless it has no match and another has

	visited      int  // which match was gone to last, since one event may hold several
	notInRequest bool // the Request view has looked, and found nothing
}

func searchEveryScope(events *index.EventIndex, query string) (matches [index.ScopeCount]index.Matches) {
	for scope := range index.ScopeCount {
		matches[scope] = events.Search(query, scope)
	}
	return matches
}

// scopeFrom is the first scope with a match, starting at some scope and going round.
func (s *search) scopeFrom(first index.Scope) index.Scope {
	for step := range index.ScopeCount {
		if scope := (first + step) % index.ScopeCount; len(s.matches[scope]) > 0 {
			return scope
		}
	}
	return s.scope
}

func (s *search) shownScope() index.Scope { return s.scopeFrom(s.scope) }
func (s *search) nextScope() index.Scope  { return s.scopeFrom(s.shownScope() + 1) }
func (s *search) current() index.Matches  { return s.matches[s.shownScope()] }

// position is the match that starts in an event, if there is one.
func (s *search) position(event int) (match int, isOnMatch bool) {
	matches := s.current()
	for _, match = range []int{s.visited, matches.Before(event)} {
		if match < len(matches) && int(matches[match].First) == event {
			return match, true
		}
	}
	return match, false
}

// askForQuery marks the matches as the user types. In the Wire view it prefers the raw events to the text.
func (in *inspector) askForQuery() {
	t := in.tab()
	previousQuery, previousScope := t.search.query, t.search.scope
	restore := func() {
		t.search.scope = previousScope
		in.setQuery(previousQuery)
	}
	q := in.ask("/", "", "text, a label or a part of a raw event", "go to it", func(query string) error {
		if query == "" { // as in less and vim, this repeats the last search
			restore()
		}
		in.goToMatch(0)
		return nil
	})
	if t.search.scope = index.InText; in.viewIndex == wireView {
		t.search.scope = index.InRaw
	}
	in.setQuery("")
	q.changed, q.cancelled = in.setQuery, restore
	if in.viewIndex == requestView {
		q.input.Placeholder = "text in the request"
		return
	}
	q.remark = in.searchStatus
	q.tabbed = func() { t.search.scope = t.search.nextScope() }
	q.keys = append(q.keys, withHelp(keys.cycle, "tab", "text, labels or raw events"))
}

func (in *inspector) setQuery(query string) {
	t := in.tab()
	t.search = search{query: query, matches: searchEveryScope(t.events, query), scope: t.search.scope}
	if t.request != nil {
		t.request.find("", 1)
	}
}

// goToMatch goes to the next match or the previous one, and round at the ends.
// If by is 0, a match at the focus will do.
func (in *inspector) goToMatch(by int) {
	t := in.tab()
	if in.viewIndex == requestView {
		t.search.notInRequest = !t.requestPane().find(t.search.query, cmp.Or(by, 1))
		return
	}
	matches := t.search.current()
	if len(matches) == 0 {
		return
	}
	match, isOnMatch := t.search.position(t.scene().Focus())
	if isOnMatch || by < 0 { // otherwise it is the first match after the focus already
		match += by
	}
	t.search.visited = (match + len(matches)) % len(matches)
	found := matches[t.search.visited]
	event := t.events.Report.Event(int(found.First))
	offset, _ := t.events.Matched(found, &event)
	in.show(panel.Place{Event: int(found.First), Offset: offset})
	if in.viewIndex == wireView && t.search.shownScope() == index.InRaw {
		a := in.onScreen()
		if raw, isShown := a.body.PanelNamed(panel.EventPanel); isShown {
			in.wire.ScrollToMatch(a.scene, raw, t.search.query)
		}
	}
}

// show selects a place where it can be seen: in a view that lists events, and with no filter that hides it.
func (in *inspector) show(place panel.Place) {
	t := in.tab()
	if rows := t.events.Rows(t.filter); rows.Before(place.Event) == rows.Before(place.Event+1) {
		t.filter = index.AllEvents
	}
	t.selectPlace(place)
	in.showAList()
}

func (in *inspector) showAList() {
	if views[in.viewIndex].list == "" {
		in.viewIndex = liveView
	}
}

// searchStatus counts the matches, and while the user types names the next scope that has some too.
func (in *inspector) searchStatus() string {
	t := in.tab()
	s := &t.search
	switch {
	case s.query == "":
		return ""
	case in.viewIndex == requestView && s.notInRequest:
		return theme.Warn.Paint("not in the request")
	case in.viewIndex == requestView:
		return theme.Faint.Paint("in the request")
	case len(s.current()) == 0:
		return theme.Warn.Paint("not in the text, labels or raw events")
	}
	status := fmt.Sprintf("%d in %s", len(s.current()), s.shownScope())
	if match, isOnMatch := s.position(t.selectedEvent); isOnMatch && in.question == nil {
		status = fmt.Sprint(match+1, " of ", status)
	}
	other := ""
	if next := s.nextScope(); next != s.shownScope() && in.question != nil {
		other = theme.Faint.Paint(fmt.Sprintf("tab: %d in %s", len(s.matches[next]), next))
	}
	return format.List(theme.Warn.Paint(string(panel.MatchGlyph))+" "+status, other)
}
