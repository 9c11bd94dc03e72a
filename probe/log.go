package probe

import (
	"sort"
	"strings"
	"time"

	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/internal/tokens"
	"tokbeat/probe/internal/wire"
)

// A log is a stream's content. Its slices only grow, so a copy of it never changes.
type log struct {
	Trace
	events []Event
	closed int // how many events came before End; the rest were left open until then
	texts  [channels]string
	limit  error

	// prefixes remembers the work of counting the texts. It is the only part that copies share and change.
	prefixes *[channels]tokens.Prefixes

	facts       []atEvent[wire.Facts] // each holds until the next
	recaps      []atEvent[wire.Recap]
	serverTools []atEvent[wire.ServerTool]
	unreadKinds []atEvent[string] // each differs from the one before
	callParts   []textcheck.CallPart

	// firstUnframed is the first event with no blank line after it, and when the next line showed that.
	firstUnframed atEvent[time.Duration]
}

// An atEvent is something that only a few events have, with the Seq of its own.
type atEvent[T any] struct {
	seq   int
	value T
}

// add keeps an event, and what its message says beside its text.
func (l *log) add(event Event, m *wire.Message, facts wire.Facts) {
	l.events = append(l.events, event)
	if facts != l.lastFacts() {
		l.facts = append(l.facts, atEvent[wire.Facts]{event.Seq, facts})
	}
	if m.Recap != (wire.Recap{}) {
		l.recaps = append(l.recaps, atEvent[wire.Recap]{event.Seq, m.Recap})
	}
	if m.ServerTool != (wire.ServerTool{}) {
		l.serverTools = append(l.serverTools, atEvent[wire.ServerTool]{event.Seq, m.ServerTool})
	}
	if n := len(l.unreadKinds); m.Unread != "" && (n == 0 || l.unreadKinds[n-1].value != m.Unread) {
		l.unreadKinds = append(l.unreadKinds, atEvent[string]{event.Seq, m.Unread})
	}
	for _, part := range m.CallParts {
		l.callParts = append(l.callParts, textcheck.CallPart{Event: event.Seq, CallPart: part})
	}
}

// backdate gives a new event to the read that brought its last byte, if that keeps the events in order.
func (l *log) backdate(event *Event) {
	earliest := 1
	if len(l.events) > 0 {
		earliest = l.events[len(l.events)-1].Read
	}
	for ; event.Read > earliest && int(event.rawTail) >= len(l.Reads[event.Read-1].Data); event.Read-- {
		event.rawTail -= int32(len(l.Reads[event.Read-1].Data))
	}
}

// cutAt forgets what came after a moment.
func (l *log) cutAt(at time.Duration) {
	if at >= l.Duration() {
		return
	}
	l.End, l.limit = nil, nil
	if l.Response != nil && l.Response.At > at {
		l.Response = nil
	}
	l.Reads = l.Reads[:sort.Search(len(l.Reads), func(i int) bool { return l.Reads[i].At > at })]
	kept := sort.Search(l.closed, func(i int) bool { return l.events[i].At > at })
	if first := l.firstUnframed; first.seq > 0 && (first.value > at || first.seq > kept) {
		kept, l.firstUnframed = min(kept, first.seq-1), atEvent[time.Duration]{}
	}
	for i := kept; i < len(l.events); i++ {
		for channel, size := range l.events[i].sizes {
			l.texts[channel] = l.texts[channel][:len(l.texts[channel])-int(size)]
		}
	}
	l.events, l.closed = l.events[:kept], kept
	l.facts, l.recaps, l.serverTools = upTo(kept, l.facts), upTo(kept, l.recaps), upTo(kept, l.serverTools)
	l.unreadKinds = upTo(kept, l.unreadKinds)
	l.callParts = l.callParts[:sort.Search(len(l.callParts), func(i int) bool { return l.callParts[i].Event > kept })]
}

func upTo[T any](seq int, entries []atEvent[T]) []atEvent[T] {
	return entries[:sort.Search(len(entries), func(i int) bool { return entries[i].seq > seq })]
}

func (l *log) lastFacts() wire.Facts {
	if len(l.facts) == 0 {
		return wire.Facts{}
	}
	return l.facts[len(l.facts)-1].value
}

// refused reports whether the body is an error page and not a stream.
func (l *log) refused() bool { return l.Response != nil && l.Response.Status >= 300 }

// encoding is the response's content encoding, or "" for none.
func (l *log) encoding() string {
	if l.Response == nil || strings.EqualFold(l.Response.Headers["content-encoding"], "identity") {
		return ""
	}
	return l.Response.Headers["content-encoding"]
}

func joinReads(reads []Read) string {
	var body strings.Builder
	for _, read := range reads {
		body.WriteString(read.Data)
	}
	return body.String()
}
