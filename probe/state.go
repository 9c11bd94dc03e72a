package probe

import (
	"slices"
	"sort"
	"strings"
	"time"

	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/internal/tokens"
	"tokbeat/probe/internal/wire"
)

// A streamState is a trace and all that has been decoded from it.
// Its slices are only ever appended to, so a copy stays as it was while the stream goes on.
type streamState struct {
	Trace
	events   []Event
	texts    [channelCount]string
	limitErr error // the limit that the stream has passed, if any

	// eventsBeforeEnd leaves out the events that only the body's end completed, such as a last line with no newline.
	eventsBeforeEnd int

	// tokenCache saves counting the same text again for each report. It is the only part that copies share and change.
	tokenCache *[channelCount]tokens.Prefixes

	factHistory []atEvent[wire.Facts] // each entry holds until the next
	recaps      []atEvent[wire.Recap]
	serverTools []atEvent[wire.ServerTool]
	unreadKinds []atEvent[string] // each differs from the one before
	callParts   []textcheck.CallPart

	// firstUnframed is the first event with no blank line after it, and the time of the read that showed that.
	firstUnframed atEvent[time.Duration]
}

// An atEvent is a value and the Seq of the event that brought it. What few events have is kept this way,
// so that Event stays small.
type atEvent[T any] struct {
	seq   int
	value T
}

// addEvent keeps an event, and what its message says beside its text.
func (s *streamState) addEvent(event Event, m *wire.Decoded, facts wire.Facts) {
	s.events = append(s.events, event)
	if facts != s.lastFacts() {
		s.factHistory = append(s.factHistory, atEvent[wire.Facts]{event.Seq, facts})
	}
	if m.Recap != (wire.Recap{}) {
		s.recaps = append(s.recaps, atEvent[wire.Recap]{event.Seq, m.Recap})
	}
	if m.ServerTool != (wire.ServerTool{}) {
		s.serverTools = append(s.serverTools, atEvent[wire.ServerTool]{event.Seq, m.ServerTool})
	}
	if n := len(s.unreadKinds); m.Unread != "" && (n == 0 || s.unreadKinds[n-1].value != m.Unread) {
		s.unreadKinds = append(s.unreadKinds, atEvent[string]{event.Seq, m.Unread})
	}
	for _, part := range m.CallParts {
		s.callParts = append(s.callParts, textcheck.CallPart{Event: event.Seq, CallPart: part})
	}
}

// backdate moves a new event to the read that brought its last byte, as far as that keeps the events in order.
func (s *streamState) backdate(event *Event) {
	earliest := 1
	if len(s.events) > 0 {
		earliest = s.events[len(s.events)-1].Read
	}
	for ; event.Read > earliest && int(event.bytesAfter) >= len(s.Reads[event.Read-1].Data); event.Read-- {
		event.bytesAfter -= int32(len(s.Reads[event.Read-1].Data))
	}
}

// truncateTo drops all that came after a moment.
func (s *streamState) truncateTo(at time.Duration) {
	if at >= s.Duration() {
		return
	}
	s.End, s.limitErr = nil, nil
	if s.Response != nil && s.Response.At > at {
		s.Response = nil
	}
	s.Reads = s.Reads[:sort.Search(len(s.Reads), func(i int) bool { return s.Reads[i].At > at })]
	kept := sort.Search(s.eventsBeforeEnd, func(i int) bool { return s.events[i].At > at })
	// A backdated event was not known until a later read, so it goes with that read.
	if first := s.firstUnframed; first.seq > 0 && (first.value > at || first.seq > kept) {
		kept, s.firstUnframed = min(kept, first.seq-1), atEvent[time.Duration]{}
	}
	for i := kept; i < len(s.events); i++ {
		for channel, size := range s.events[i].textSizes {
			s.texts[channel] = s.texts[channel][:len(s.texts[channel])-int(size)]
		}
	}
	s.events, s.eventsBeforeEnd = s.events[:kept], kept
	s.factHistory, s.recaps = upToEvent(kept, s.factHistory), upToEvent(kept, s.recaps)
	s.serverTools, s.unreadKinds = upToEvent(kept, s.serverTools), upToEvent(kept, s.unreadKinds)
	s.callParts = s.callParts[:sort.Search(len(s.callParts), func(i int) bool { return s.callParts[i].Event > kept })]
}

func upToEvent[T any](seq int, entries []atEvent[T]) []atEvent[T] {
	return entries[:sort.Search(len(entries), func(i int) bool { return entries[i].seq > seq })]
}

func (s *streamState) lastFacts() wire.Facts {
	if len(s.factHistory) == 0 {
		return wire.Facts{}
	}
	return s.factHistory[len(s.factHistory)-1].value
}

// firstEventWhere returns the Seq of the event that first made something true of the facts.
func (s *streamState) firstEventWhere(holds func(wire.Facts) bool) (seq int, found bool) {
	i := slices.IndexFunc(s.factHistory, func(entry atEvent[wire.Facts]) bool { return holds(entry.value) })
	if i < 0 {
		return 0, false
	}
	return s.factHistory[i].seq, true
}

// estimateTokens counts each channel's whole text, so that the count does not depend on where chunks were cut.
func (s *streamState) estimateTokens() (counts [channelCount]int) {
	for channel, text := range s.texts {
		if redaction := s.Header.Redaction; redaction != nil {
			counts[channel] = redaction.estimateOf(channel, len(text))
		} else if text != "" {
			count := s.tokenCache[channel].Count(s.tokenizer(), text)
			lost := s.masking().Lost[channel] // It comes from a file, so it is kept within what the text allows.
			counts[channel] = count + min(max(lost, -count), len(text))
		}
	}
	return counts
}

func (s *streamState) tokenizer() *tokens.Tokenizer { return tokenizerFor(s.Header.Tokenizer) }

func (s *streamState) isTimed() bool { return s.Header.Clock != ClockNone }

// hasErrorStatus reports whether the response is a redirect or an error, whose body is not a stream.
func (s *streamState) hasErrorStatus() bool {
	return s.Response != nil && isErrorStatus(s.Response.Status)
}

func isErrorStatus(status int) bool { return status >= 300 }

// contentEncoding is "" for a body that is not encoded.
func (s *streamState) contentEncoding() string {
	if s.Response == nil || strings.EqualFold(s.Response.Headers["content-encoding"], "identity") {
		return ""
	}
	return s.Response.Headers["content-encoding"]
}

// connection is zero if the source did not see it.
func (s *streamState) connection() Connection {
	if s.Response == nil || s.Response.Connection == nil {
		return Connection{}
	}
	return *s.Response.Connection
}

func joinReads(reads []Read) string {
	var body strings.Builder
	for _, read := range reads {
		body.WriteString(read.Data)
	}
	return body.String()
}
