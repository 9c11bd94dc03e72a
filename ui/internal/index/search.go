package index

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"tokbeat/probe"
)

// A Scope is one of the places in which a search looks. They are kept apart because common words, such as "model" and
// "content", are in every raw event, and would bury their few matches in the text.
type Scope uint8

// The scopes.
const (
	InText   Scope = iota // the text of each channel, across the boundaries of its chunks
	InLabels              // an event's labels, the names of its tool calls, and the kind of an event that is no chunk
	InRaw                 // an event's bytes, in which case matters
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
	return x.searchEvents(func(event *probe.Event) bool { return strings.Contains(x.Report.Raw(*event), query) })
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

// labelMatcher takes the query as the start of a label, with a space as good as a hyphen.
func (x *EventIndex) labelMatcher(query string) func(*probe.Event) bool {
	normalise := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "-")) }
	query = normalise(query)
	starts := func(label string) bool { return strings.HasPrefix(label, query) }
	isNamed := func(call probe.ToolCall) bool { return strings.Contains(normalise(call.Name), query) }
	namesACall := slices.ContainsFunc(x.Report.ToolCalls, isNamed)
	return func(event *probe.Event) bool {
		return slices.ContainsFunc(event.Labels(), starts) || !event.IsOutput() && starts(event.Kind) ||
			namesACall && slices.ContainsFunc(x.Report.ToolCallsOf(*event), isNamed)
	}
}

// A channelText is all the text of one channel, folded, and where each of its chunks begins.
type channelText struct {
	text           string
	events, starts []int32
}

func (x *EventIndex) channelTexts() []channelText {
	if x.texts != nil {
		return x.texts
	}
	x.texts = make([]channelText, ChannelCount)
	var folded [ChannelCount][]byte
	for channel, chunks := range x.whole.Chunks {
		const usualChunkBytes = 6
		x.texts[channel] = channelText{events: make([]int32, 0, chunks), starts: make([]int32, 0, chunks)}
		folded[channel] = make([]byte, 0, usualChunkBytes*chunks)
	}
	for i := range x.Len() {
		event := x.Report.Event(i)
		for channel := range ChannelCount {
			if part, joined := event.TextOf(channel.String()), &x.texts[channel]; part != "" {
				joined.events = append(joined.events, int32(i))
				joined.starts = append(joined.starts, int32(len(folded[channel])))
				folded[channel] = appendFolded(folded[channel], part)
			}
		}
	}
	for channel := range ChannelCount {
		x.texts[channel].text = string(folded[channel])
	}
	return x.texts
}

// appendFolded appends a text in lower case, with line breaks and tabs as spaces. Every character keeps its length, so
// that an offset holds in the original too.
func appendFolded(folded []byte, text string) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch lower := unicode.ToLower(r); {
		case r == '\n' || r == '\t':
			folded = append(folded, ' ')
		case lower != r && utf8.RuneLen(lower) == size:
			folded = utf8.AppendRune(folded, lower)
		default:
			folded = append(folded, text[:size]...)
		}
		text = text[size:]
	}
	return folded
}

func (x *EventIndex) searchText(query string) (matches Matches) {
	for channel, joined := range x.channelTexts() {
		matches = slices.Grow(matches, strings.Count(joined.text, query))
		chunk := 0
		// locate is asked for rising offsets, so it walks through the chunks only once.
		locate := func(offset int) (event, within int32) {
			for chunk+1 < len(joined.starts) && int(joined.starts[chunk+1]) <= offset {
				chunk++
			}
			return joined.events[chunk], int32(offset) - joined.starts[chunk]
		}
		for offset := 0; ; offset += len(query) {
			found := strings.Index(joined.text[offset:], query)
			if found < 0 {
				break
			}
			offset += found
			match := Match{channel: Channel(channel)}
			match.First, match.start = locate(offset)
			match.Last, match.end = locate(offset + len(query) - 1)
			match.end++
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.First, b.First) })
	return matches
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

// Within returns the bytes of one kind of an event's text that a match covers. They are none unless the match is in
// that text. The event must be one that the match touches.
func (m Match) Within(event *probe.Event, kind string) (start, end int) {
	if m.channel == ChannelCount || m.channel.String() != kind {
		return 0, 0
	}
	end = len(event.TextOf(kind))
	if int32(event.Seq-1) == m.Last {
		end = int(m.end)
	}
	if int32(event.Seq-1) == m.First {
		start = int(m.start)
	}
	return start, end
}
