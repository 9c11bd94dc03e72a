package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

var (
	// arrayStart matches the start of Gemini's reply without alt=sse, which is one JSON array.
	arrayStart   = regexp.MustCompile(`(?m)^\[\s*\{\s*"(candidates|usageMetadata|promptFeedback|error)"`)
	pythonObject = regexp.MustCompile(`\{'(id|choices|model|type)': |ChatCompletionChunk\(`)
)

var (
	errPythonObjects = errors.New("the events are printed as Python objects and not as JSON; " +
		"log the raw lines, or json.dumps of each")
	errAllClipped = errors.New("this event and all the others are clipped or not valid JSON; " +
		"copy the lines at their full length")
)

// readLines reads a log: text with one event a line, with or without times, among any other lines.
// It writes those other lines to skipped, since they may show the request.
func readLines(content string, lineNumbers []int, options Options, skipped *strings.Builder) ([]probe.Trace, error) {
	if match := arrayStart.FindStringIndex(content); match != nil {
		return []probe.Trace{untimedBody(leadingJSON(content[match[0]:]))}, nil
	}
	entries := resolveEntries(scanEntries(content, lineNumbers))
	for _, e := range entries {
		if e.kind == prose {
			skipped.WriteString(e.text + "\n")
		}
	}
	remarks, err := checkEntries(entries, content)
	if err != nil {
		return nil, err
	}
	streams := splitStreams(entries)
	timing, err := assignTimes(streams, options)
	if err != nil {
		return nil, err
	}
	var traces []probe.Trace
	for _, stream := range streams {
		trace := stream.trace(timing)
		trace.Header.Remarks = slices.Concat(timing.remarks, stream.untimedRemarks(), remarks)
		traces = append(traces, trace)
	}
	if err := checkNoOverlap(streams, traces); err != nil {
		return nil, err
	}
	if len(traces) == 1 && !looksLikeStream(streams[0], traces[0]) {
		return nil, nil
	}
	return withoutBareEndings(streams, traces), nil
}

// countLines counts the things that stand at some lines and names the first line, as in "2 events with no time, the
// first at line 7".
func countLines(lines []int, noun, description string) string {
	return fmt.Sprintf("%s %s, the first at line %d", units.Count(len(lines), noun), description, lines[0])
}

// checkEntries returns remarks on what was skipped or damaged, and fails if nothing else is left.
func checkEntries(entries []entry, content string) (remarks []string, err error) {
	var skipped, clipped []int
	whole := 0
	for _, e := range entries {
		switch {
		case e.kind == prose && !strings.HasPrefix(strings.TrimSpace(e.text), "```"):
			skipped = append(skipped, e.line)
		case e.hasMessage() && e.kind != rawBytes && e.startsObject() && !json.Valid([]byte(e.text)):
			clipped = append(clipped, e.line)
		case e.hasMessage() && e.text != probe.DoneMessage:
			whole++
		}
	}
	switch {
	case whole == 0 && pythonObject.MatchString(content):
		return nil, errPythonObjects
	case whole == 0 && len(clipped) > 1:
		return nil, LineError{clipped[0], errAllClipped}
	case len(clipped) > 0:
		remarks = append(remarks, countLines(clipped, "event", "clipped or not valid JSON")+": their text is missing")
	}
	if len(skipped) > 0 {
		remarks = append(remarks, "skipped "+countLines(skipped, "line", "with no event"))
	}
	if !utf8.ValidString(content) {
		remarks = append(remarks, "the file is not valid UTF-8, so some characters are lost: save it as UTF-8")
	}
	return remarks, nil
}

// looksLikeStream tells a stream from a file that merely has some JSON, or the word "data:".
func looksLikeStream(stream *loggedStream, trace probe.Trace) bool {
	objects := 0
	for _, e := range stream.entries {
		if e.hasMessage() && e.startsObject() {
			objects++
		}
	}
	opensAsSSE := stream.entries[0].kind == sseData || stream.entries[0].kind == eventName
	if objects > 1 || stream.messages > 1 && opensAsSSE || trace.Response != nil {
		return true
	}
	report := probe.Inspect(trace).Report()
	return report.Dialect != "unknown" || report.Counts.Events > 0 && report.Event(0).Kind == probe.KindError
}

// withoutBareEndings leaves out the streams of which the file has only the ending, unless it has nothing else.
func withoutBareEndings(streams []*loggedStream, traces []probe.Trace) (kept []probe.Trace) {
	var endings []int
	for i, stream := range streams {
		if stream.isBareEnding() {
			endings = append(endings, stream.firstMessage().line)
		} else {
			kept = append(kept, traces[i])
		}
	}
	if len(endings) == 0 || len(kept) == 0 {
		return traces
	}
	remark := "skipped the end of " + countLines(endings, "other stream", "with no text in the file")
	for i := range kept {
		kept[i].Header.Remarks = append(kept[i].Header.Remarks, remark)
	}
	return kept
}

// untimedRemarks returns a remark on the events that have no time of their own, if there are any.
func (s *loggedStream) untimedRemarks() []string {
	if len(s.untimedLines) == 0 {
		return nil
	}
	const consequence = ": each takes that of the line before, which may bend the gaps"
	return []string{countLines(s.untimedLines, "event", "with no time") + consequence}
}

// trace rebuilds the body that was logged, with a read for each line that has a time.
//
// The result is a stream of bytes and not of messages, because a log holds the body's own lines. They show its comments
// and whether it was cut, and raw bytes may split a message anywhere. Older releases can also open its recording.
func (s *loggedStream) trace(timing timing) probe.Trace {
	header := probe.Header{Clock: timing.clock, Origin: timing.origin, Tick: timing.tick, Started: s.started}
	header.LocalStart = s.localStart
	trace := probe.Trace{Header: header}
	asSSE := slices.ContainsFunc(s.entries, func(e entry) bool { return e.kind == sseData })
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
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return trace
}

// parseStatusLine relies on payloadStart, which has matched a version and three digits.
func parseStatusLine(line string, at time.Duration) *probe.Response {
	words := strings.Fields(line)
	return &probe.Response{At: at, Proto: words[0], Status: atoi(words[1][:3]), Headers: map[string]string{}}
}

// framed returns the entry's bytes in a body of SSE, or else of JSON lines.
func (e entry) framed(asSSE bool) string {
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
