package capture

import (
	"regexp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/curl"
	"tokbeat/probe/textfile"
)

// loggedLine matches a line that ts has timed. Its times can look like those of curl --trace-time, but curl puts none
// in front of an event or of its progress meter.
var loggedLine = regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d\.\d{6} (?:data:|\{"|\r)`)

// timedRequestLine matches the line with which curl -v --trace-time shows a request.
var timedRequestLine = regexp.MustCompile(`^(\d\d:\d\d:\d\d\.\d{6}) (?:\[\w+-\w+\] )?> [A-Z]+ \S+ HTTP/`)

// awsFrameHeader is in every frame of an AWS event stream, whose binary bytes may happen to look like escapes.
const awsFrameHeader = ":message-type\x07"

// readText reads a body or a log, around whatever curl has printed in it.
func readText(content string, options Options) ([]probe.Trace, error) {
	if !strings.Contains(content, awsFrameHeader) {
		content = stripEscapes(content)
	}
	// curl.Reader ends a line only at LF, since curl redraws its meter with CR. So a file saved with CR is converted.
	if !strings.Contains(content, "\n") {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	found := sections{{}}
	reader := curl.NewReader(&found)
	reader.InLog = loggedLine.MatchString(content[:min(len(content), 1<<20)])
	number, clock := 0, dayClock{}
	for line := range strings.Lines(content) {
		// The reader passes each read's time on. With the line's number in its place, the body's lines keep theirs.
		number++
		if err := reader.Feed(probe.Read{At: time.Duration(number), Data: line}); err != nil {
			return nil, LineError{number, err}
		}
		if match := timedRequestLine.FindStringSubmatch(line); match != nil {
			at := clock.unwrap(findTimestamp(match[1]).value)
			found.last().nextRequest = probe.LocalStart{Clock: probe.LocalTimeOfDay, At: at}
		}
	}
	if err := reader.Close(); err != nil {
		return nil, LineError{number, err}
	}
	var traces []probe.Trace
	var skipped strings.Builder
	for i, s := range found {
		some, err := s.traces(options, i == len(found)-1, &skipped)
		if err != nil {
			return nil, err
		}
		// curl -v gives no time to the body, so its request's time is all that places the stream.
		if i > 0 && len(some) > 0 && some[0].Header.Clock == probe.ClockNone {
			some[0].Header.LocalStart = found[i-1].nextRequest
		}
		traces = append(traces, some...)
	}
	// An error may repeat the credentials of any request in the file, but the URL is only that of the last.
	outsideBodies := reader.Requests() + skipped.String()
	request := curl.RequestIn(outsideBodies)
	if len(traces) > 1 {
		request = probe.Request{Headers: curl.KeysIn(outsideBodies)}
	}
	for i := range traces {
		traces[i].Header.Request = request
	}
	return traces, nil
}

// stripEscapes removes a terminal's colours and other escape sequences. It goes line by line, so that a sequence that
// is never closed costs one line at most. Lines with no escape are left alone, as ansi.Strip drops invalid UTF-8.
func stripEscapes(content string) string {
	var stripped strings.Builder
	stripped.Grow(len(content))
	for line := range strings.Lines(content) {
		if strings.ContainsRune(line, ansi.ESC) {
			text := strings.TrimRight(line, "\r\n")
			line = ansi.Strip(text) + line[len(text):]
		}
		stripped.WriteString(line)
	}
	return stripped.String()
}

// A section is the text that follows one response's head, or that comes before the first.
type section struct {
	response    *probe.Response
	text        strings.Builder
	lineNumbers []int      // in the file
	isMidLine   bool       // The text so far does not end with a line end.
	failure     *probe.End // from an error that curl printed

	nextRequest probe.LocalStart // when curl sent the request that the next section answers
}

// sections collects what a curl.Reader finds in a file.
type sections []*section

func (all *sections) last() *section { return (*all)[len(*all)-1] }

// Respond implements curl.Handler.
func (all *sections) Respond(response probe.Response) {
	response.At, response.Untimed = 0, true
	*all = append(*all, &section{response: &response})
}

// Read implements curl.Handler.
func (all *sections) Read(read probe.Read) {
	s := all.last()
	for number := range textfile.Lines(read.Data) {
		if number > 1 || !s.isMidLine {
			s.lineNumbers = append(s.lineNumbers, int(read.At))
		}
	}
	s.text.WriteString(read.Data)
	s.isMidLine = !strings.HasSuffix(read.Data, "\n")
}

// Fail implements curl.Handler.
func (all *sections) Fail(end probe.End) { all.last().failure = &end }

// traces returns the section's streams. A response with no events counts only if it is the file's last.
func (s *section) traces(options Options, isLast bool, skipped *strings.Builder) (traces []probe.Trace, err error) {
	text := s.text.String()
	isBlank := strings.TrimSpace(text) == ""
	if s.isVerbatim() {
		skipped.WriteString(text + "\n")
	} else if !isBlank {
		if traces, err = readLines(text, s.lineNumbers, options, skipped); err != nil {
			return nil, err
		}
	}
	if len(traces) == 0 {
		isOnlyFailure := s.failure != nil && isBlank
		if isResponse := s.response != nil || s.isVerbatim() || isOnlyFailure; !isLast || !isResponse {
			return nil, nil
		}
		if traces = append(traces, untimedBody(text)); text == "" {
			traces[0].Reads = nil
		}
	}
	if traces[0].Response == nil {
		traces[0].Response = s.response
	}
	if end := traces[len(traces)-1].End; s.failure != nil {
		end.Cause, end.Detail = s.failure.Cause, s.failure.Detail
	}
	return traces, nil
}

// isVerbatim reports whether the text is a body to keep as it is: binary, HTML, or an error page that is neither JSON
// nor a log's lines.
func (s *section) isVerbatim() bool {
	first, _, _ := strings.Cut(strings.TrimSpace(s.text.String()), "\n")
	if isBinary := first != "" && isBinaryBody(s.text.String()); isBinary || s.response == nil {
		return isBinary
	}
	if e := scanLine(first); e.time.isSurelyTime() || e.kind == bareJSON && e.prefix == "" {
		return false
	}
	return s.response.Status >= 300 || strings.HasPrefix(first, "<")
}
