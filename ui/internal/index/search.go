package index

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"tokbeat/probe"
)

// A Scope is one of the places in which a search looks. They are kept apart because common words, such as "model" and
// "content", are in every raw event, and would bury their few matches in the text.
type Scope uint8

// The scopes.
const (
	InText   Scope = iota // the text of each channel, across the boundaries of its chunks
	InLabels              // an event's labels, findings and tool names, and the kind of an event that is no chunk
	InRaw                 // an event's bytes
	ScopeCount
)

func (s Scope) String() string { return [ScopeCount]string{"the text", "labels", "raw events"}[s] }

// A Match is a place where a query was found. It starts in the event First, and ends in the event Last.
type Match struct {
	First, Last int32

	// A match in the text has a channel, and the offsets of its ends in that channel's parts of the two events.
	// Any other match has ChannelCount.
	channel    Channel
	start, end int32
}

// Matches are in the order of their first events.
type Matches []Match

// Search finds a query in one scope.
func (x *EventIndex) Search(query string, scope Scope) Matches {
	switch {
	case query == "":
		return nil
	case scope == InText:
		return x.searchText(string(appendFolded(nil, query)))
	case scope == InLabels:
		return x.searchEvents(x.labelMatcher(query))
	}
	forms := RawForms(query)
	return x.searchEvents(func(event *probe.Event) bool {
		raw := x.Report.Raw(*event)
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(raw, form) })
	})
}

func (x *EventIndex) searchEvents(isMatch func(*probe.Event) bool) (matches Matches) {
	var event probe.Event // one variable for all the events, since its address makes it escape to the heap
	for i := range x.Len() {
		if event = x.Report.Event(i); isMatch(&event) {
			matches = append(matches, Match{First: int32(i), Last: int32(i), channel: ChannelCount})
		}
	}
	return matches
}

// RawForms lists the ways in which a query may stand in an event's bytes, or in its indented JSON: as typed, in lower
// case, and with or without a space after the colon of a key.
func RawForms(query string) []string {
	tight := strings.ReplaceAll(query, `": `, `":`)
	forms := []string{query, strings.ToLower(query), tight, strings.ReplaceAll(tight, `":`, `": `)}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// labelMatcher takes the query as the start of a label, with a space as good as a hyphen.
func (x *EventIndex) labelMatcher(query string) func(*probe.Event) bool {
	normalise := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "-")) }
	query = normalise(query)
	starts := func(label string) bool { return strings.HasPrefix(label, query) }
	isNamed := func(call probe.ToolCall) bool { return strings.Contains(normalise(call.Name), query) }
	namesACall, wantsLongGaps := slices.ContainsFunc(x.Report.ToolCalls, isNamed), starts("long-gap")
	count, wantsCount := strings.CutPrefix(strings.ReplaceAll(query, "~", ""), "×")
	inFindings := map[int]bool{} // by Seq
	for _, finding := range x.Report.Findings {
		if starts(finding.ID) {
			inFindings[finding.Event] = true
			for _, pause := range finding.Pauses {
				inFindings[pause.Event] = true
			}
		}
	}
	return func(event *probe.Event) bool {
		return slices.ContainsFunc(event.Labels(), starts) || !event.IsOutput() && starts(event.Kind) ||
			inFindings[event.Seq] || wantsLongGaps && x.followsLongGap(event.Seq-1) ||
			wantsCount && event.IsMultiToken() && (count == "" || count == strconv.Itoa(event.Tokens)) ||
			namesACall && slices.ContainsFunc(x.Report.ToolCallsOf(*event), isNamed)
	}
}

// Before counts the matches that start before an event.
func (m Matches) Before(event int) int {
	return sort.Search(len(m), func(i int) bool { return int(m[i].First) >= event })
}

// Touching returns the matches that start in an event, and the one that runs into it from an earlier event.
func (m Matches) Touching(event int) Matches {
	first, end := m.Before(event), m.Before(event+1)
	if first > 0 && int(m[first-1].Last) >= event {
		first--
	}
	return m[first:end]
}

// Matched returns the bytes of an event's Text that a match covers. They are none unless the match is in that text.
// The event must be one that the match touches.
func (x *EventIndex) Matched(m Match, event *probe.Event) (start, end int) {
	index := event.Seq - 1
	if m.channel == ChannelCount || x.textOf(index, m.channel) != x.textOf(int(m.First), m.channel) {
		return 0, 0
	}
	start, end = Part(event, m.channel.String())
	if index == int(m.Last) {
		end = start + int(m.end)
	}
	if index == int(m.First) {
		start += int(m.start)
	}
	return start, end
}

// TextKinds are in the order in which an event's Text has them.
var TextKinds = [...]string{probe.KindReasoning, probe.KindAnswer, probe.KindTool}

// Part returns the bytes of an event's Text that are of one kind.
func Part(event *probe.Event, kind string) (start, end int) {
	for _, other := range TextKinds {
		if start, end = end, end+len(event.TextOf(other)); other == kind {
			break
		}
	}
	return start, end
}
