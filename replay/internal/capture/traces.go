package capture

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
)

// untimedRemarks returns a remark on the events that have no time of their own, if there are any.
func (s *loggedStream) untimedRemarks() []string {
	if s.untimedLines.count == 0 {
		return nil
	}
	const consequence = ": each takes that of the line before, which may bend the gaps"
	return []string{s.untimedLines.describe("event", "with no time") + consequence}
}

// formRemarks say how the events were written, if that was not as the server sent them.
func (s *loggedStream) formRemarks() (remarks []string) {
	if slices.ContainsFunc(s.entries, func(e *entry) bool { return e.hasMessage() && e.isPrinted }) {
		remarks = append(remarks, "the events are objects as Python or Node prints them, and are read as JSON")
	}
	if slices.ContainsFunc(s.entries, func(e *entry) bool { return e.hasMessage() && e.isPart }) {
		remarks = append(remarks, "the log has only a part of each event, or a library's chunk, so the dialect is "+
			"the one that it is read in, and may not be the server's")
	}
	if s.isPlainSSE() {
		remarks = append(remarks, "the events are plain text, so each data line is taken for one chunk")
	}
	first := s.firstMessage()
	if field := new(kindCache).survey(first.text).timeField; first.hasOwnTime && s.times != nil {
		remarks = append(remarks, fmt.Sprintf("the times are from each object's field %q, taken for the client's "+
			"clock; --time-field overrules that", field))
	} else if field != "" && s.times == nil && !first.hasOwnTime && !first.hasNamedTime {
		remarks = append(remarks, fmt.Sprintf("to time the events by their field %q, pass --time-field", field))
	}
	return remarks
}

// header is that of the stream's trace, without remarks.
func (s *loggedStream) header(timing timing) probe.Header {
	return probe.Header{
		Clock: timing.clock, Origin: timing.origin, Tick: timing.tick, Started: s.started, LocalStart: s.localStart,
	}
}

// timeAt returns the time of the entry at an index.
func (s *loggedStream) timeAt(i int) time.Duration {
	if s.times == nil {
		return 0
	}
	return s.times[i]
}

// isPlainSSE reports whether most of the stream's data is plain text, as a backend sends that yields each token.
func (s *loggedStream) isPlainSSE() bool {
	plain := 0
	for _, e := range s.entries {
		if e.kind == sseData && !e.isDone() && strings.IndexAny(e.text, `{["`) != 0 {
			plain++
		} else if e.kind == rawBytes || e.kind == statusLine || e.isKnown && !e.isDone() {
			return false
		}
	}
	return plain > 1 && 2*plain > s.messages
}

// trace returns a trace of messages if they have been through an SDK, of events for plain text, and else one of bytes.
func (s *loggedStream) trace(timing timing) probe.Trace {
	isDecoded := func(e *entry) bool { return e.hasMessage() && e.isDecoded() }
	isOfBody := func(e *entry) bool { return e.kind == rawBytes || e.kind == statusLine }
	trace := probe.Trace{Header: s.header(timing)}
	switch {
	case s.isPlainSSE():
		trace.Header.Unit, trace.Reads = probe.UnitEvent, s.messageReads((*entry).asPlainEvent)
	case slices.ContainsFunc(s.entries, isDecoded) && !slices.ContainsFunc(s.entries, isOfBody):
		trace.Header.Unit, trace.Reads = probe.UnitMessage, s.messageReads((*entry).asMessage)
	default:
		s.addBody(&trace)
	}
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return trace
}

// messageReads returns a read for each entry that has a message.
func (s *loggedStream) messageReads(content func(*entry) (string, *probe.Item)) (reads []probe.Read) {
	for i, e := range s.entries {
		if e.hasMessage() {
			data, item := content(e)
			reads = append(reads, probe.Read{At: s.timeAt(i), Data: data, Item: item})
		}
	}
	return reads
}

// namesWithoutText are the names of plain events whose data is no part of the reply.
var namesWithoutText = strings.Fields("done end close ping")

// asPlainEvent takes a data line for a chunk.
func (e *entry) asPlainEvent() (data string, item *probe.Item) {
	switch {
	case e.isDone():
		return "", &probe.Item{Kind: probe.KindDone}
	case e.name == "error":
		item = &probe.Item{Kind: probe.KindError}
	case e.text == "" || e.isWhole || slices.Contains(namesWithoutText, e.name):
		item = &probe.Item{Kind: kindMeta}
	}
	return e.text, item
}

func (e *entry) asMessage() (data string, item *probe.Item) {
	if e.name != "" {
		item = &probe.Item{Name: e.name}
	}
	return e.text, item
}

// addBody rebuilds the body that was logged, with a read for each line that has a time.
//
// The result is a stream of bytes and not of messages, because a log holds the body's own lines. They show its comments
// and whether it was cut, and raw bytes may split a message anywhere. Older releases can also open its recording.
func (s *loggedStream) addBody(trace *probe.Trace) {
	asSSE := slices.ContainsFunc(s.entries, func(e *entry) bool { return e.kind == sseData })
	var data strings.Builder
	var at time.Duration
	flush := func() {
		if data.Len() > 0 {
			trace.Reads = append(trace.Reads, probe.Read{At: at, Data: data.String()})
			data.Reset()
		}
	}
	for i, e := range s.entries {
		if s.times != nil && (e.time.exists() || s.times[i] != at) && e.kind != eventName {
			flush()
			at = s.times[i]
		}
		switch {
		case e.kind == statusLine:
			// What came before it belongs to an earlier response, such as a redirect.
			data.Reset()
			trace.Reads, trace.Response = nil, parseStatusLine(e.text, at)
		case e.kind == headerLine && e.name != "" && trace.Response != nil:
			trace.Response.Headers[e.name] = e.text
		case e.kind == prose && trace.Response != nil && !asSSE && s.messages == 0: // It is a line of an error page.
			data.WriteString(e.text + "\n")
		case e.isEvent():
			data.WriteString(e.framed(asSSE))
		}
	}
	flush()
}

// parseStatusLine relies on statusStart, which has matched a version and three digits.
func parseStatusLine(line string, at time.Duration) *probe.Response {
	words := strings.Fields(line)
	return &probe.Response{At: at, Proto: words[0], Status: atoi(words[1][:3]), Headers: map[string]string{}}
}

// framed returns the entry's bytes in a body of SSE, or else of JSON lines.
func (e *entry) framed(asSSE bool) string {
	switch {
	case e.kind == rawBytes:
		return e.text
	case e.kind == comment && asSSE:
		return ": " + e.text + "\n\n"
	case e.kind == comment:
		return ""
	case !asSSE:
		return e.text + "\n"
	case e.name != "":
		return "event: " + e.name + "\ndata: " + e.text + "\n\n"
	}
	return "data: " + e.text + "\n\n"
}
