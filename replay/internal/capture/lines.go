package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

var (
	arrayStart = regexp.MustCompile(`(?m)^\[\s*\{\s*"(candidates|usageMetadata|promptFeedback|error)"`)
	pythonDict = regexp.MustCompile(`\{'(id|choices|model|type)': |ChatCompletionChunk\(`)
)

// readLines reads text in which events stand one a line, with or without times, among whatever else.
// It writes the lines that are no events to others.
func readLines(content string, numbers []int, options Options, others *strings.Builder) ([]probe.Trace, error) {
	if at := arrayStart.FindStringIndex(content); at != nil {
		array := content[at[0]:]
		var whole json.RawMessage
		if json.NewDecoder(strings.NewReader(array)).Decode(&whole) == nil {
			array = string(whole) // without what follows it
		}
		return []probe.Trace{untimedBody(array)}, nil
	}
	entries := settle(scanEntries(content, numbers))
	for _, e := range entries {
		if e.kind == prose {
			others.WriteString(e.text + "\n")
		}
	}
	remarks, err := checkEntries(entries, content)
	if err != nil {
		return nil, err
	}
	logs := splitStreams(entries)
	timing, err := readTimes(logs, options)
	if err != nil {
		return nil, err
	}
	var traces []probe.Trace
	for _, log := range logs {
		trace := log.trace(timing)
		trace.Header.Remarks = slices.Concat(timing.remarks, log.unstamped(), remarks)
		traces = append(traces, trace)
	}
	if err := checkApart(logs, traces); err != nil {
		return nil, err
	}
	if len(traces) == 1 && !isStream(logs[0], traces[0]) {
		return nil, nil
	}
	return withoutTails(logs, traces), nil
}

// withoutTails leaves out the logs that only end a reply, unless the file has nothing else.
func withoutTails(logs []*streamLog, traces []probe.Trace) (kept []probe.Trace) {
	var tails []int
	for i, log := range logs {
		if log.isTail() {
			tails = append(tails, log.firstEvent().line)
		} else {
			kept = append(kept, traces[i])
		}
	}
	if len(tails) == 0 || len(kept) == 0 {
		return traces
	}
	remark := fmt.Sprintf("skipped the end of %s with no text in the file, the first at line %d",
		units.Count(len(tails), "other stream"), tails[0])
	for i := range kept {
		kept[i].Header.Remarks = append(kept[i].Header.Remarks, remark)
	}
	return kept
}

// settle decides what only the whole file shows: what literals hold, and which JSON is no event.
func settle(entries []entry) []entry {
	literalsAreReads := slices.ContainsFunc(entries, func(e entry) bool { return e.kind == rawBytes && strings.Contains(e.text, "\n") })
	for i, e := range entries {
		if e.kind == rawBytes && !literalsAreReads {
			entries[i] = scanLine(e.text)
			entries[i].line, entries[i].stamp = e.line, e.stamp
		}
	}
	entries = joinDataLines(entries)
	liftWrappedTimes(entries)
	hasSSE := slices.ContainsFunc(entries, func(e entry) bool { return e.kind == rawBytes || e.kind == sseData && strings.HasPrefix(e.text, "{") })
	var next entry // the stream's next event
	for i, e := range slices.Backward(entries) {
		if e.kind == sseData {
			next = e
		}
		if e.kind != bareJSON {
			continue
		}
		isRequest := gjson.Get(e.text, "messages").IsArray() || gjson.Get(e.text, "stream").IsBool()
		if isRequest || hasSSE && (!gjson.Get(e.text, "error").Exists() || isAside(e, next)) {
			entries[i].kind = prose
		}
	}
	return entries
}

// isAside knows an error that is not the stream's: other words lead up to it, and the stream goes on.
func isAside(e, next entry) bool {
	words := func(e entry) []string {
		return strings.FieldsFunc(e.prefix, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	return isData(next) && next.text != probe.DoneMessage && !onlyStamp.MatchString(e.prefix) && !slices.Equal(words(e), words(next))
}

// liftWrappedTimes gives each event the time on the line below, if that is where every one of them has it.
func liftWrappedTimes(entries []entry) {
	isTime := func(i int) bool {
		return i >= 0 && i < len(entries) && entries[i].kind == blank && entries[i].stamp.shape != noStamp
	}
	if isTime(slices.IndexFunc(entries, isData) - 1) {
		return
	}
	for i, e := range entries {
		if isData(e) && (e.stamp.shape > number || e.stamp.fraction || !isTime(i+1)) { // a whole number is the row's id
			return
		}
	}
	for i, e := range entries {
		if isData(e) {
			entries[i].stamp, entries[i+1].stamp = entries[i+1].stamp, stamp{}
		}
	}
}

// joinDataLines joins the data lines of one event, and leaves apart events whose blank line was lost.
func joinDataLines(entries []entry) []entry {
	isWhole := func(e entry) bool {
		return e.kind != sseData || e.text == probe.DoneMessage || e.text != "" && e.text[0] == '{' && json.Valid([]byte(e.text))
	}
	joined := entries[:0]
	for i := 0; i < len(entries); i++ {
		e, end := entries[i], i+1
		if end < len(entries) && entries[end].kind == sseData && !isWhole(e) {
			parts := []string{e.text}
			for ; end < len(entries) && !isWhole(entries[end]); end++ {
				parts = append(parts, entries[end].text)
			}
			if text := strings.Join(parts, "\n"); json.Valid([]byte(text)) {
				e.text, e.stamp = gjson.Get(text, "@ugly").Raw, entries[end-1].stamp
			} else { // they are clipped events, each on its own
				joined, e = append(joined, entries[i:end-1]...), entries[end-1]
			}
		}
		joined, i = append(joined, e), end-1
	}
	return joined
}

// checkEntries says what was skipped or damaged, and fails if nothing else is left.
func checkEntries(entries []entry, content string) (remarks []string, err error) {
	var skipped, clipped []int
	whole := 0
	for _, e := range entries {
		switch {
		case e.kind == prose && !strings.HasPrefix(strings.TrimSpace(e.text), "```"):
			skipped = append(skipped, e.line)
		case isData(e) && e.kind != rawBytes && strings.HasPrefix(e.text, "{") && !json.Valid([]byte(e.text)):
			clipped = append(clipped, e.line)
		case isData(e) && e.text != probe.DoneMessage:
			whole++
		}
	}
	switch {
	case whole == 0 && pythonDict.MatchString(content):
		return nil, errors.New("the events are printed as Python objects and not as JSON; log the raw lines, or json.dumps of each")
	case whole == 0 && len(clipped) > 1:
		return nil, LineError{clipped[0], errors.New("this event and all the others are clipped or not valid JSON; copy the lines at their full length")}
	case len(clipped) > 0:
		remarks = append(remarks, fmt.Sprintf("%s clipped or not valid JSON, the first at line %d: their text is missing", units.Count(len(clipped), "event"), clipped[0]))
	}
	if len(skipped) > 0 {
		remarks = append(remarks, fmt.Sprintf("skipped %s with no event, the first at line %d", units.Count(len(skipped), "line"), skipped[0]))
	}
	if !utf8.ValidString(content) {
		remarks = append(remarks, "the file is not valid UTF-8, so some characters are lost: save it as UTF-8")
	}
	return remarks, nil
}

// isStream tells a stream from a file that merely has some JSON, or the word "data:".
func isStream(log *streamLog, trace probe.Trace) bool {
	objects, data := 0, 0
	for _, e := range log.entries {
		if isData(e) {
			data++
		}
		if isData(e) && strings.HasPrefix(e.text, "{") {
			objects++
		}
	}
	opensAsSSE := log.entries[0].kind == sseData || log.entries[0].kind == eventName
	if objects > 1 || data > 1 && opensAsSSE || trace.Response != nil {
		return true
	}
	report := probe.Inspect(trace).Report()
	return report.Dialect != "unknown" || report.Counts.Events > 0 && report.Event(0).Kind == probe.KindError
}

// trace writes a log's events as a body again, a read for each stamped line.
func (l *streamLog) trace(timing timing) probe.Trace {
	trace := probe.Trace{Header: probe.Header{Clock: timing.clock, Origin: timing.origin, Tick: timing.tick, Started: l.started}}
	asSSE := slices.ContainsFunc(l.entries, func(e entry) bool { return e.kind == sseData })
	var data strings.Builder
	var at time.Duration
	flush := func() {
		if data.Len() > 0 {
			trace.Reads = append(trace.Reads, probe.Read{At: at, Data: data.String()})
			data.Reset()
		}
	}
	for i, e := range l.entries {
		if l.times != nil && (e.stamp.shape != noStamp || l.times[i] != at) && e.kind != eventName {
			flush()
			at = l.times[i]
		}
		switch {
		case e.kind == statusLine:
			trace.Reads = nil // what came before it was an earlier response's, such as a redirect's page
			data.Reset()
			words := strings.Fields(e.text)
			trace.Response = &probe.Response{At: at, Proto: words[0], Status: atoi(words[1][:3]), Headers: map[string]string{}}
		case e.kind == headerLine && e.name != "" && trace.Response != nil:
			trace.Response.Headers[e.name] = e.text
		case e.kind == prose && trace.Response != nil && !asSSE && l.events == 0: // an error page
			data.WriteString(e.text + "\n")
		case e.isEvent():
			data.WriteString(e.frame(asSSE))
		}
	}
	flush()
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return trace
}

func (e entry) frame(asSSE bool) string {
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
