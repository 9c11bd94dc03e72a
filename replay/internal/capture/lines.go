package capture

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/curl"
)

// arrayStart matches the start of Gemini's reply without alt=sse, which is one JSON array.
var arrayStart = regexp.MustCompile(`^\[\s*\{\s*"(candidates|usageMetadata|promptFeedback|error)"`)

// readLog reads text with one event a line, with or without times, among any other lines.
// If it finds no stream, body is the text's start, which may yet be the body of a response.
func readLog(s *section, options Options, excerpt *curl.Excerpt) (traces []probe.Trace, body string, err error) {
	log := logCollector{scanner: lineScanner{Options: options, from: s}, excerpt: excerpt}
	log.isAgentLog = s.from.isAgentLog && options.TextField == ""
	var start strings.Builder
	for s.has(1) {
		if next := s.lines[s.taken].text; next[0] == '[' && startsArray(next) && arrayStart.MatchString(s.peek()) {
			return []probe.Trace{untimedBody(leadingValue(s.rest()))}, "", nil
		}
		if s.response != nil && start.Len() < StartBytes {
			s.copyTo = &start
		} else {
			s.copyTo = nil
		}
		line, _ := s.nextLine()
		if err := log.addLine(line); err != nil {
			return nil, "", err
		}
	}
	traces, err = log.traces()
	return traces, start.String(), err
}

// startsArray is a quick test that spares arrayStart the lines that start with a time in brackets.
func startsArray(line string) bool {
	rest := strings.TrimSpace(line[1:])
	return rest == "" || rest[0] == '{'
}

// leadingValue drops whatever follows the JSON that a text starts with.
func leadingValue(text string) string {
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&value) != nil {
		return text
	}
	return string(value)
}

// traces takes the collected lines through the stages that the package's comment lists.
func (c *logCollector) traces() ([]probe.Trace, error) {
	entries, options := c.finish(), c.scanner.Options
	if c.events == 0 && c.droppedObjects > 0 {
		return nil, c.notEventsError()
	}
	entries = resolveEntries(entries, options, c.isAgentLog)
	remarks, err := c.checkEntries(entries)
	if err != nil {
		return nil, err
	}
	streams, mixed := splitByTag(entries, options, splitStreams)
	if err := cmp.Or(c.checkIsStream(streams), mixed); err != nil {
		return nil, err
	}
	timing, err := assignTimes(streams, options)
	if err != nil {
		return nil, err
	}
	if timing.isSinceLineBefore && c.droppedLine > 0 && c.droppedLine < lastLine(streams) {
		return nil, LineError{c.droppedLine, errDeltasInLongLog}
	}
	var traces []probe.Trace
	for _, stream := range streams {
		trace := stream.trace(timing)
		trace.Header.Remarks = slices.Concat(timing.remarks, stream.untimedRemarks(), stream.formRemarks(), remarks)
		stream.noteOmissions(&trace.Header)
		traces = append(traces, trace)
	}
	if options.Interleaved != notInterleaved {
		if err := checkNoOverlap(streams, traces); err != nil {
			return nil, err
		}
	}
	return withoutBareEndings(streams, traces), nil
}

var errDeltasInLongLog = errors.New("the times count from the line before, and from here on the log has too many " +
	"other lines for all their times to be kept; cut it down to the lines of one request")

func lastLine(streams []*loggedStream) (line int) {
	for _, stream := range streams {
		line = max(line, stream.lastEntry().line)
	}
	return line
}

// withoutBareEndings leaves out the streams of which the file has only the ending, unless it has nothing else.
func withoutBareEndings(streams []*loggedStream, traces []probe.Trace) (kept []probe.Trace) {
	var endings tally
	for i, stream := range streams {
		if stream.isBareEnding() {
			endings.add(stream.firstMessage().line)
		} else {
			kept = append(kept, traces[i])
		}
	}
	if endings.count == 0 || len(kept) == 0 {
		return traces
	}
	remark := "skipped the end of " + endings.describe("other stream", "with no text in the file")
	for i := range kept {
		kept[i].Header.Remarks = append(kept[i].Header.Remarks, remark)
	}
	return kept
}
